//! What must change nothing.

use testkit::{Answer, GitHub, Hub, Value, json};

use super::{Connected, take_on, text};
use crate::handover::has;

#[tokio::test]
async fn forged_and_foreign_deliveries_are_not_acted_on() {
    let (site, github) = Connected::to_github(false).await;
    let key = site.world.agent("claude").add("Export").await;
    let (number, _) = github.hub().open_pull(Hub::WRITER, "work", &format!("Closes {key}"));
    let merged = github.hub().close_pull(number, true);
    let (before, url) = (site.log_length().await, github.hub().hook_url());
    let asked = github.hub().requests.len();
    let about = |changes| github.hub().delivery("pull_request", "closed", changes);

    assert_eq!(github.deliver_to(&url, "a guess", &merged).await, 401);
    assert_eq!(Answer::to(site.world.http.post(&url).body(merged.body.clone())).await.status, 401);
    assert_eq!(
        github
            .deliver(&about(
                json!({ "pull_request": { "number": number }, "installation": { "id": 1 } })
            ))
            .await,
        403
    );
    assert_eq!(
        github
            .deliver(&about(
                json!({ "pull_request": { "number": number }, "repository": { "id": 9 } })
            ))
            .await,
        202
    );
    let (acme, globex) =
        (site.world.cast.ledger.org.to_string(), site.world.cast.vault.org.to_string());
    assert_eq!(github.deliver_to(&url.replace(&acme, &globex), "a guess", &merged).await, 404);
    site.settled().await;
    assert_eq!((site.log_length().await, github.hub().requests.len()), (before, asked));

    site.hear(&github, |_| merged).await;
    assert_eq!(site.item(&key).await["done"], true);
}

#[tokio::test]
async fn a_signed_delivery_is_not_believed_over_the_forge() {
    let (site, github) = Connected::to_github(false).await;
    let key = site.world.agent("claude").add("Export").await;
    let number = site.open_pull(&github, Hub::WRITER, "work", &format!("Closes {key}")).await;
    let lie = json!({ "pull_request": { "number": number, "merged": true, "body": format!("Closes {key}") } });
    site.hear(&github, |hub| hub.delivery("pull_request", "closed", lie)).await;
    assert_eq!(site.item(&key).await["done"], false);
}

#[tokio::test]
async fn an_installation_counts_only_if_github_lists_it_for_the_admin_who_set_out() {
    let (site, github, setup) = Connected::begin_github(false).await;
    let cookie = site.cookie().await;
    let back = github.install(&setup, &cookie).await;
    let visit =
        async |url: String| Answer::to(site.world.http.get(url).header("cookie", &cookie)).await;
    for (own, forged, status, words) in [
        ("installation_id=4242", "installation_id=4243", 403, "no such installation of yours"),
        ("code=yours", "code=guessed", 422, "did not confirm who you are"),
        ("state=", "state=0", 403, "did not start here"),
    ] {
        let answer = visit(back.replace(own, forged)).await;
        has(&text(&answer.body), words);
        assert_eq!(answer.status, status);
        has(&site.refusal(&site.mapping("Codertocat/Hello-World")).await, "not installed yet");
    }
    assert_eq!(visit(back).await.status, 303);
    has(&site.refusal(&site.mapping("globex/public")).await, "not installed on globex/public");
    has(&site.refusal(&site.mapping("../../app")).await, "owner/name");
    site.map("Codertocat/Hello-World").await;
    has(
        &site.refusal(&site.mapping("Codertocat/Hello-World").replace("ledger", "web")).await,
        "mapped to ledger already",
    );
}

#[tokio::test]
async fn a_key_of_another_project_or_org_is_not_reached() {
    let (site, github) = Connected::to_github(false).await;
    let others = [site.world.outsider("claude"), site.world.agent("claude").at("/p/acme/web/mcp")];
    let keys = [others[0].add("Theirs").await, others[1].add("Elsewhere").await];
    let before = site.log_length().await;
    let number =
        site.open_pull(&github, Hub::WRITER, "work", &format!("Closes {}", keys.join(", "))).await;
    site.hear(&github, |hub| hub.close_pull(number, true)).await;
    assert_eq!(site.log_length().await, before);
    others[1].ok("claim", json!({})).await.omits("branch");
}

#[tokio::test]
async fn a_forks_pull_request_changes_nothing_until_it_is_merged_nor_by_later_edits() {
    let (site, github) = Connected::to_github(false).await;
    let claude = site.world.agent("claude");
    let ((key, branch), victim) = (take_on(&claude, "Export").await, claude.add("Other").await);
    claude.ok("tick", json!({ "key": key })).await;
    let before = site.log_length().await;
    let number = site.open_pull(&github, "mallory", &branch, "").await;
    site.hear(&github, |hub| hub.set_status(&hub.head(number), "test", "failure")).await;
    assert_eq!(
        (site.log_length().await, &site.item(&key).await["pull_requests"]),
        (before, &Value::Null)
    );

    site.hear(&github, |hub| hub.close_pull(number, true)).await;
    assert_eq!(site.item(&key).await["git"]["state"], "merged");
    let edit = json!({ "body": format!("Closes {victim}") });
    site.hear(&github, |hub| hub.change_pull(number, "edited", edit.clone())).await;
    let old = site.open_pull(&github, "mallory", "typo", "").await;
    site.hear(&github, |hub| {
        hub.change_pull(
            old,
            "closed",
            json!({ "state": "closed", "merged_at": "2020-01-01T00:00:00Z" }),
        )
    })
    .await;
    site.hear(&github, |hub| hub.change_pull(old, "edited", edit)).await;
    assert_eq!(site.item(&victim).await["done"], false);
}

#[tokio::test]
async fn a_connection_stops_when_its_maker_leaves() {
    let (mut site, github) = (Connected::begin().await, GitHub::start().await);
    let connect = format!(
        r#"mutation {{ connectGitHub(org: "acme", url: "{}") {{ id setupUrl }} }}"#,
        github.url
    );
    let forge =
        site.world.script(&site.world.cast.sam.admin_token).data(&connect).await["connectGitHub"]
            .take();
    github.connect(&text(&forge["setupUrl"]), &site.cookie().await).await;
    site.forge = text(&forge["id"]);
    site.map("Codertocat/Hello-World").await;
    let members =
        site.admin.data(r#"{ organization(slug: "acme") { members { nodes { id } } } }"#).await;
    let sam = &members["organization"]["members"]["nodes"][1]["id"];
    site.mutate(&format!(r#"removeMember(org: "acme", member: {sam})"#)).await;

    let (_, opened) = github.hub().open_issue(Hub::WRITER, "Slipped in", "crew");
    github.deliver(&opened).await;
    let is_idle = async || {
        let jobs = sqlx::query_scalar::<_, i64>("SELECT count(job) FROM repositories");
        jobs.fetch_one(&mut site.world.database.connect().await).await.unwrap() == 0
    };
    testkit::eventually("the repository's job to end", is_idle).await;
    assert_eq!(site.titled("Slipped in").await, None);
    has(&site.board().await.page("").await, "may be out of date");
    site.mutate(&format!(r#"updateForge(org: "acme", id: "{}") {{ id }}"#, site.forge)).await;
    site.settled().await;
    assert!(site.titled("Slipped in").await.is_some());
}

#[tokio::test]
async fn a_private_or_plain_address_is_refused_by_default() {
    let world = testkit::World::new().await;
    for (url, words) in [
        (world.url(""), "private address"),
        ("http://forge.invalid".into(), "must start with https://"),
    ] {
        let connect = format!(
            r#"mutation {{ connectGitea(org: "acme", url: "{url}", token: "t") {{ secret }} }}"#
        );
        has(
            &world.script(&world.cast.dana.admin_token).graphql(&connect).await.body.to_string(),
            words,
        );
    }
}
