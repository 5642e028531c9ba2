//! The access report, held against what each credential can really do.

use std::collections::BTreeMap;

use accounts::{NewUser, OrgRole};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use testkit::{Member, Script, Value, World, json};

use super::{Browser, DAY};
use crate::{
    admin_api::{acme, id_of, mutate, text},
    handover::Board,
    oauth::app::App,
    runs::Runner,
};

const PROJECTS: [&str; 2] = ["ledger", "web"];

/// Whether it reads, writes and manages.
type Rights = [bool; 3];

enum Credential<'w> {
    Bearer(Script),
    Login(Browser<'w>),
}

impl Credential<'_> {
    async fn rights(&self, project: &str) -> Rights {
        let manage = format!(
            r#"mutation {{ removeProjectMember(org: "acme", project: "{project}", member: "1") {{ id }} }}"#
        );
        let (read, wrote, managed) = match self {
            Self::Bearer(script) => {
                let items = format!("/api/v1/projects/acme/{project}/items");
                let wrote = script.post(&items, json!({ "title": "Tried" })).await;
                (
                    script.get(&items).await.status == 200,
                    wrote.status == 201,
                    script.graphql(&manage).await.body,
                )
            }
            Self::Login(browser) => {
                let wrote =
                    browser.post(&format!("/p/acme/{project}/items"), &[("title", "Tried")]).await;
                (
                    browser.get(&format!("/p/acme/{project}")).await.status == 200,
                    wrote.status == 200,
                    browser.graphql(&manage).await,
                )
            }
        };
        // Only someone who may take members off gets as far as being told that there is no such one.
        [
            read,
            wrote,
            managed["errors"][0]["message"].as_str().is_some_and(|it| it.starts_with("No member")),
        ]
    }
}

async fn newest_credential(world: &World) -> String {
    let newest =
        sqlx::query_scalar("SELECT id::text FROM credentials ORDER BY created_at DESC LIMIT 1");
    newest.fetch_one(&mut world.database.connect().await).await.unwrap()
}

#[tokio::test]
async fn the_report_agrees_with_what_each_credential_can_do() {
    let mut seen = BTreeMap::<Rights, usize>::new();
    for seed in 0..6 {
        let (world, rng) = (
            World::with().flags(["--rate-limit=0"]).start().await,
            &mut StdRng::seed_from_u64(seed),
        );
        let (cast, owner) = (&world.cast, Browser::of(&world, &world.cast.dana).await);
        owner.add_app().await;
        let change = async |field: String| {
            owner.graphql(&format!("mutation {{ it: {field} }}")).await["data"]["it"].take()
        };
        let new = NewUser {
            email: cast.noor.email,
            name: "Noor",
            org: "acme",
            role: OrgRole::Member,
            password_hash: None,
        };
        world.accounts().add_user(new).await.unwrap();
        let people: [&Member; 3] = [&cast.sam, &cast.kim, &cast.noor];
        let service = text(
            &change(r#"addServiceAccount(org: "acme", name: "CI") { id }"#.into()).await["id"],
        );
        let mut members = vec![service.clone()];
        for person in people {
            members.push(id_of(&world, &person.admin_token).await);
        }

        let mut all: Vec<(String, Credential)> = Vec::new();
        for _ in 0..70 {
            let (person, member, project) = (
                *people.choose(rng).unwrap(),
                members.choose(rng).unwrap(),
                PROJECTS.choose(rng).unwrap(),
            );
            let scope = ["READ", "WRITE", "ADMIN", "ADMIN"].choose(rng).unwrap();
            let reach = [
                String::new(),
                r#"org: "acme""#.into(),
                format!(r#"org: "acme", project: "{project}""#),
            ];
            let reach = reach.choose(rng).unwrap();
            let some_id = all.choose(rng).map_or("1".to_owned(), |(id, _)| id.clone());
            match rng.random_range(0..40) {
                0..10 => {
                    let expiry = world.db().now().await.unwrap() + DAY * rng.random_range(1..20);
                    let field = format!(r#"createToken(name: "T", scope: {scope}, expiresAt: {} {reach}) {{ secret token {{ id }} }}"#, json!(expiry));
                    let made = world.script(&person.admin_token).graphql(&format!("mutation {{ it: {field} }}")).await.body["data"]["it"].take();
                    all.extend(token(&world, &made));
                }
                10..13 => {
                    let field = format!(r#"createToken(name: "S", org: "acme", serviceAccount: "{service}", scope: WRITE) {{ secret token {{ id }} }}"#);
                    all.extend(token(&world, &change(field).await));
                }
                13..16 => {
                    let browser = Browser::of(&world, person).await;
                    all.push((newest_credential(&world).await, Credential::Login(browser)));
                }
                16..19 => {
                    let form = [("decision", "allow"), ("reach", "all"), ("read_only", ["", "yes"].choose(rng).unwrap())];
                    let tokens = App::new(&world).await.connect(person, &[], &form).await;
                    all.push((newest_credential(&world).await, Credential::Bearer(world.script(tokens.text("access_token")))));
                }
                19..27 => {
                    let role = ["VIEWER", "EDITOR"].choose(rng).unwrap();
                    change(format!(r#"setProjectMember(org: "acme", project: "{project}", member: "{member}", role: {role}) {{ id }}"#)).await;
                }
                27 => drop(change(format!(r#"removeProjectMember(org: "acme", project: "{project}", member: "{member}") {{ id }}"#)).await),
                28..32 => {
                    let role = ["MEMBER", "ADMIN"].choose(rng).unwrap();
                    change(format!(r#"setMemberRole(org: "acme", member: "{member}", role: {role}) {{ id }}"#)).await;
                }
                32 => drop(change(format!(r#"revokeToken(org: "acme", id: "{some_id}")"#)).await),
                33 => drop(change(format!(r#"revokeConnection(org: "acme", id: "{some_id}")"#)).await),
                34 => drop(change(format!(r#"archiveProject(org: "acme", project: "{project}", archived: {}) {{ id }}"#, rng.random_bool(0.5))).await),
                35 if rng.random_bool(0.3) => drop(change(format!(r#"removeMember(org: "acme", member: "{member}")"#)).await),
                36..38 => {
                    let rule = ["requireSecondFactor: true", "requireSecondFactor: false", "allowedApps: []", "allowedApps: null", "tokenDays: 1"];
                    change(format!(r#"setOrganizationRules(org: "acme", {}) {{ tokenDays }}"#, rule.choose(rng).unwrap())).await;
                }
                _ => {}
            }
        }

        // Then again once some tokens have expired or grown too old. Apps' access tokens end sooner
        // than their grants, so those are left out by then.
        for days in [0, 5] {
            world.advance(DAY * days).await;
            for project in PROJECTS {
                let query = format!(
                    r#"{{ organization(slug: "acme") {{ project(slug: "{project}") {{ reachedBy(first: 100) {{ totalCount nodes {{ id kind canWrite canManage }} }} }} }} }}"#
                );
                let report =
                    owner.graphql(&query).await["data"]["organization"]["project"]["reachedBy"]
                        .take();
                assert!(report["totalCount"].as_u64().unwrap() <= 100);
                for (id, credential) in &all {
                    let entry =
                        report["nodes"].as_array().unwrap().iter().find(|it| it["id"] == *id);
                    if days > 0 && entry.is_some_and(|it| it["kind"] == "APP") {
                        continue;
                    }
                    let said = entry.map_or([false; 3], |it| {
                        [true, it["canWrite"] == true, it["canManage"] == true]
                    });
                    assert_eq!(
                        said,
                        credential.rights(project).await,
                        "seed {seed}, day {days}, {project}: {entry:?}"
                    );
                    *seen.entry(said).or_default() += 1;
                }
            }
        }
    }
    let kinds =
        [[false; 3], [true, false, false], [true, true, false], [true, false, true], [true; 3]];
    assert!(
        kinds.iter().all(|rights| seen.get(rights) > Some(&3)),
        "too little was tried: {seen:?}"
    );
}

fn token<'w>(world: &World, made: &Value) -> Option<(String, Credential<'w>)> {
    Some((
        made["token"]["id"].as_str()?.to_owned(),
        Credential::Bearer(world.script(made["secret"].as_str()?)),
    ))
}

#[tokio::test]
async fn it_names_every_kind_with_its_maker_and_its_reason() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let (dana, sam) =
        (world.script(&world.cast.dana.admin_token), world.script(&world.cast.sam.admin_token));
    let service =
        mutate(&sam, r#"addServiceAccount(org: "acme", name: "CI", role: ADMIN) { id }"#).await;
    mutate(&sam, &format!(r#"createToken(name: "Deploy", org: "acme", project: "ledger", serviceAccount: {}) {{ secret }}"#, service["id"])).await;
    for scope in [r#"project: "ledger""#, r#"project: "web""#, "auditLog: true"] {
        mutate(
            &sam,
            &format!(
                r#"createWebhook(org: "acme", url: "{}", {scope}) {{ secret }}"#,
                world.url("/nowhere")
            ),
        )
        .await;
    }
    mutate(&sam, r#"inviteMember(org: "acme", email: "lee@acme.test", projects: [{ project: "ledger" }]) { id }"#).await;
    Board::of(&world).await.post("/runs", &[("key", &dana.add("Run").await)]).await;
    Runner::of(&world).take().await.unwrap();

    let report = acme(&dana, r#"project(slug: "ledger") { reachedBy(first: 100) { nodes { kind name why madeBy holder { name } } } }"#).await;
    let mut lines = Vec::from_iter(
        report["reachedBy"]["nodes"].as_array().unwrap().iter().map(Value::to_string),
    );
    lines.sort();
    lines.dedup();
    insta::assert_snapshot!(lines.join("\n"));
}
