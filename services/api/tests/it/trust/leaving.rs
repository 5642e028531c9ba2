//! An org's export, and importing it.

use testkit::{Answer, Script, Value, World, json};

use super::Browser;
use crate::admin_api::{id_of, mutate, refusal, text};

async fn import(script: &Script, org: &str, file: impl Into<reqwest::Body>) -> Answer {
    Answer::to(script.request("POST", &format!("/api/v1/orgs/{org}/import")).body(file)).await
}

async fn export(script: &Script, org: &str) -> String {
    script
        .request("GET", &format!("/api/v1/orgs/{org}/export"))
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap()
}

/// Its usage and figures, without the ids that an import gives anew.
fn records(file: &Value) -> Vec<Value> {
    let mut rows = ["usage", "figures"].map(|part| file[part].as_array().unwrap().clone()).concat();
    rows.iter_mut()
        .for_each(|row| row.as_object_mut().unwrap().retain(|name, _| !name.ends_with("_id")));
    rows
}

async fn furnished() -> (World, Vec<String>) {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let (dana, claude) = (world.script(&world.cast.dana.admin_token), world.agent("claude"));
    let kim = id_of(&world, &world.cast.kim.admin_token).await;
    let key = claude.ok("add", json!({ "title": "Export invoices", "body": "As CSV" })).await.key();
    claude.ok("tick", json!({ "key": key })).await;
    mutate(&dana, r#"createProject(org: "acme", name: "Gone") { id }"#).await;
    dana.post("/api/v1/projects/acme/gone/items", json!({ "title": "Lost" })).await.ok();
    let mut secrets = vec!["/T0P-SECRET".to_owned(), "argon2".to_owned(), "crw_".to_owned()];
    for field in [
        format!(r#"setProjectMember(org: "acme", project: "ledger", member: "{kim}", role: VIEWER) {{ id }}"#),
        format!(r#"createWebhook(org: "acme", project: "ledger", url: "{}", types: ["due"]) {{ secret }}"#, world.url(&secrets[0])),
        r#"inviteMember(org: "acme", email: "lee@acme.test", projects: [{ project: "web" }]) { secret: link }"#.into(),
        r#"addServiceAccount(org: "acme", name: "CI", role: ADMIN) { id }"#.into(),
        r#"renameProject(org: "acme", project: "ledger", name: "Books") { id }"#.into(),
        r#"archiveProject(org: "acme", project: "web") { id }"#.into(),
        r#"deleteProject(org: "acme", project: "gone")"#.into(),
    ] {
        secrets.extend(mutate(&dana, &field).await["secret"].as_str().map(|it| it[it.len() - 30..].to_owned()));
    }
    (world, secrets)
}

#[tokio::test]
async fn an_org_goes_out_without_secrets_and_comes_back_once() {
    let (world, secrets) = furnished().await;
    let (dana, noor) =
        (world.script(&world.cast.dana.admin_token), world.script(&world.cast.noor.admin_token));
    let file = export(&dana, "acme").await;
    assert!(secrets.len() == 5 && secrets.iter().all(|secret| !file.contains(secret)), "{file}");
    mutate(&noor, r#"createOrganization(name: "Moved") { id }"#).await;

    let answer = import(&noor, "moved", file.clone()).await.ok();
    assert_eq!(
        (&answer["warnings"], &answer["webhooks"], &answer["service_accounts"]),
        (&json!([]), &json!(1), &json!(1))
    );
    let again = import(&noor, "moved", file.clone()).await.ok();
    assert_eq!(
        [
            &again["projects"][0]["imported"]["added"],
            &again["webhooks"],
            &again["service_accounts"],
            &again["audit_entries"]
        ],
        [0; 4]
    );

    let [first, second] = [file, export(&noor, "moved").await]
        .map(|file| serde_json::from_str::<Value>(&file).unwrap());
    for at in 0..2 {
        let [was, now] = [&first, &second].map(|it| &it["projects"][at]);
        assert_eq!(
            (&now["items"], &now["project"]["name"], &now["project"]["archived"]),
            (&was["items"], &was["project"]["name"], &was["project"]["archived"])
        );
    }
    assert_eq!(second["projects"][0]["project"]["path"], "moved/ledger");
    assert!(
        first["usage"].to_string().contains("project_deleted") && first["figures"][0]["done"] == 1,
        "{first}"
    );
    assert_eq!(
        (records(&second), &second["org"]["webhooks"]),
        (records(&first), &first["org"]["webhooks"])
    );
    let gist = |it: &Value| {
        [&it["at"], &it["action"], &it["target"], &it["actor"]["name"]].map(Value::clone)
    };
    let entries = |file: &Value| file["audit_log"].as_array().unwrap().clone();
    let imported = Vec::from_iter(
        entries(&second).into_iter().filter(|it| it["details"]["imported"]["org"] == "acme"),
    );
    assert_eq!(
        Vec::from_iter(imported.iter().map(gist)),
        Vec::from_iter(entries(&first).iter().map(gist))
    );
    assert!(imported.iter().all(|it| it["actor"]["id"].is_null()));

    let members = |org: &Value, part: &str| {
        Vec::from_iter(
            org[part]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| json!([it["email"], it["role"], it["projects"]])),
        )
    };
    let mut invited =
        [members(&first["org"], "members"), members(&first["org"], "invitations")].concat();
    invited.retain(|it| !it[0].is_null());
    assert_eq!(
        (members(&second["org"], "invitations"), members(&second["org"], "members").len()),
        (invited, 2)
    );
    assert_eq!(dana.get("/api/v1/projects/moved/ledger/items").await.status, 404);
    let (kim, link) =
        (Browser::of(&world, &world.cast.kim).await, text(&again["invitations"][2]["link"]));
    kim.submit("/invite", &[("code", link.split_once("code=").unwrap().1)]).await;
    assert_eq!(kim.get("/p/moved/ledger").await.status, 200);

    let webhook = noor
        .data(r#"{ organization(slug: "moved") { webhooks { nodes { id enabled } } } }"#)
        .await["organization"]["webhooks"]["nodes"][0]
        .take();
    let switch_on = format!(
        r#"updateWebhook(org: "moved", id: {}, enabled: true) {{ enabled }}"#,
        webhook["id"]
    );
    assert_eq!(
        (refusal(&noor, &switch_on).await.as_str(), &webhook["enabled"]),
        ("INVALID", &json!(false))
    );
    mutate(
        &noor,
        &format!(r#"renewWebhookSecret(org: "moved", id: {}) {{ secret }}"#, webhook["id"]),
    )
    .await;
    assert_eq!(mutate(&noor, &switch_on).await["enabled"], true);
}

#[tokio::test]
async fn a_file_that_is_cut_short_or_of_another_kind_changes_nothing() {
    let (world, _) = furnished().await;
    let (dana, noor) =
        (world.script(&world.cast.dana.admin_token), world.script(&world.cast.noor.admin_token));
    let (file, before) = (export(&dana, "acme").await, noor.get("/api/v1/projects").await.ok());
    let of_project = dana.get("export").await.ok().to_string();
    let deep = file.replace(
        r#""details":{}"#,
        &format!(r#""details":{{"a":{}{}}}"#, "[".repeat(200), "]".repeat(200)),
    );
    for (bad, why) in [
        (&file[..file.len() - 20], "ends too early"),
        (&of_project, "one project's export"),
        (&file.replacen(r#""crewlist":1"#, r#""crewlist":2"#, 1), "version 2"),
        (&deep, "nested"),
        ("- [ ] A list", "not valid"),
    ] {
        let refused = import(&noor, "globex", bad.to_owned()).await;
        assert!(
            refused.status == 422 && text(&refused.body["detail"]).contains(why),
            "{why}: {}",
            refused.body
        );
    }
    assert_eq!(noor.get("/api/v1/projects").await.ok(), before);

    // As an editor saves it, and back into the org that it came from.
    let pretty = format!("\u{feff}{:#}", serde_json::from_str::<Value>(&file).unwrap())
        .replace('\n', "\r\n");
    let answer = import(&dana, "acme", pretty).await.ok();
    assert_eq!(
        [
            &answer["projects"][0]["imported"]["added"],
            &answer["audit_entries"],
            &answer["webhooks"]
        ],
        [0; 3]
    );
}

#[tokio::test]
async fn its_records_count_once_however_the_import_is_repeated() {
    let (world, _) = furnished().await;
    let (dana, noor) =
        (world.script(&world.cast.dana.admin_token), world.script(&world.cast.noor.admin_token));
    let file = export(&dana, "acme").await;
    mutate(&noor, r#"createOrganization(name: "Moved") { id }"#).await;
    let dry_run = noor.request("POST", "/api/v1/orgs/moved/import?dry_run=true").body(file.clone());
    assert_eq!(Answer::to(dry_run).await.status, 400);

    let utf16 = Vec::from_iter(format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes));
    let (one, other) =
        tokio::join!(import(&noor, "moved", file.clone()), import(&noor, "moved", utf16));
    mutate(&noor, r#"deleteProject(org: "moved", project: "ledger")"#).await;
    let again = import(&noor, "moved", file.clone()).await;
    let entries: u64 =
        [one, other, again].map(|it| it.ok()["audit_entries"].as_u64().unwrap()).iter().sum();
    let [first, second] = [file, export(&noor, "moved").await]
        .map(|file| serde_json::from_str::<Value>(&file).unwrap());
    assert_eq!(entries as usize, first["audit_log"].as_array().unwrap().len());
    assert_eq!(records(&second), records(&first));
}

#[tokio::test]
async fn a_later_export_brings_the_records_up_to_date_and_an_earlier_one_leaves_them() {
    let (world, _) = furnished().await;
    let (dana, noor) =
        (world.script(&world.cast.dana.admin_token), world.script(&world.cast.noor.admin_token));
    let read =
        async |script, org| serde_json::from_str::<Value>(&export(script, org).await).unwrap();
    let start_old = async |ticks| {
        mutate(&dana, r#"createProject(org: "acme", name: "Old") { id }"#).await;
        for n in 0..ticks {
            let items = "/api/v1/projects/acme/old/items";
            let item = dana.post(items, json!({ "title": format!("{n} of {ticks}") })).await.ok();
            dana.post(&format!("{items}/{}/tick", text(&item["key"])), json!({})).await.ok();
        }
    };
    let claude = world.agent("claude");
    let key = claude.add("Send them").await;
    start_old(1).await;
    let mut rehearsal = read(&dana, "acme").await;
    // A row that is gone later, as when its only tick is undone.
    let mut undone = rehearsal["figures"][0].clone();
    undone["agent"] = json!("zed");
    rehearsal["figures"].as_array_mut().unwrap().insert(1, undone);

    claude.ok("tick", json!({ "key": key })).await;
    mutate(&dana, r#"deleteProject(org: "acme", project: "old")"#).await;
    start_old(3).await;
    let last = read(&dana, "acme").await;
    let done = last["figures"].as_array().unwrap().iter().map(|row| &row["done"]);
    assert_eq!(Vec::from_iter(done), [2, 3, 1]);

    mutate(&noor, r#"createOrganization(name: "Moved") { id }"#).await;
    for (file, expected, differing) in
        [(&rehearsal, &rehearsal, 0), (&last, &last, 1), (&rehearsal, &last, 0)]
    {
        let answer = import(&noor, "moved", file.to_string()).await.ok();
        let warned = answer.to_string().matches("state or field for 1 of this project's").count();
        assert_eq!(warned, differing, "{answer}");
        assert_eq!(records(&read(&noor, "moved").await), records(expected));
    }
}

#[tokio::test]
async fn what_was_for_someone_is_theirs_again_when_they_join() {
    let world = World::new().await;
    let (cast, claude) = (&world.cast, world.agent("claude"));
    let (dana, noor) = (world.script(&cast.dana.admin_token), world.script(&cast.noor.admin_token));
    claude.ok("add", json!({ "title": "His task", "fields": { "for": "Sam" } })).await;
    let question = json!({ "title": "His question", "kind": "question", "options": ["A", "B"], "recommended": 1, "fields": { "for": "Sam" } });
    claude.ok("add", question).await;
    claude.ok("tick", json!({ "key": claude.add("Done").await })).await;
    let invited =
        import(&noor, "globex", export(&dana, "acme").await).await.ok()["invitations"].take();
    let noors = Browser::of(&world, &cast.noor).await;
    noors.get("/p/globex/ledger").await.says(200, "His question");

    for (nth, member) in [&cast.dana, &cast.sam].into_iter().enumerate() {
        let link = text(&invited[nth]["link"]);
        Browser::of(&world, member)
            .await
            .submit("/invite", &[("code", link.split_once("code=").unwrap().1)])
            .await;
    }
    let needs_sam = Browser::of(&world, &cast.sam).await.get("/p/globex/ledger").await;
    for title in ["His task", "His question"] {
        needs_sam.says(200, title);
    }
    assert!(!noors.get("/p/globex/ledger").await.text.contains("His question"));

    // Her imported tick and her new one are one person's.
    let added =
        dana.post("/api/v1/projects/globex/ledger/items", json!({ "title": "New" })).await.ok();
    dana.post(
        &format!("/api/v1/projects/globex/ledger/items/{}/tick", text(&added["key"])),
        json!({}),
    )
    .await
    .ok();
    let figures = noor
        .data(r#"{ organization(slug: "globex") { figures { byPerson { name sums { done } } } } }"#)
        .await;
    assert_eq!(
        figures["organization"]["figures"]["byPerson"],
        json!([{ "name": "Dana", "sums": { "done": 2 } }])
    );
}
