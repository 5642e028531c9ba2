//! What being in several orgs brings: namesakes, a starter's project, and a revocation in one.

use accounts::{NewUser, OrgRole};
use sqlx::AssertSqlSafe;
use testkit::{Script, World, json};

use super::{acme, id_of, mutate, refusal, text};

const MIGRATION: &str = include_str!("../../../../../migrations/0018_project_starters.sql");

fn rename(project: &str) -> String {
    format!(r#"renameProject(org: "acme", project: "{project}", name: "Renamed") {{ name }}"#)
}

async fn kim_with_a_project(world: &World) -> Script {
    let kim = world.script(&world.cast.kim.admin_token);
    mutate(&kim, r#"createProject(org: "acme", name: "Notes") { slug }"#).await;
    kim
}

#[tokio::test]
async fn a_member_renames_only_what_they_started_and_still_edit() {
    let world = World::new().await;
    let (kim, dana) =
        (kim_with_a_project(&world).await, world.script(&world.cast.dana.admin_token));
    let id = id_of(&world, &world.cast.kim.token).await;
    let put = async |project: &str, role: &str| {
        let on = format!(r#"org: "acme", project: "{project}", member: "{id}", role: {role}"#);
        mutate(&dana, &format!("setProjectMember({on}) {{ slug }}")).await;
    };
    assert_eq!(mutate(&kim, &rename("notes")).await["name"], "Renamed");

    put("ledger", "EDITOR").await;
    put("notes", "VIEWER").await;
    for project in ["ledger", "web", "absent", "notes"] {
        assert_eq!(refusal(&kim, &rename(project)).await, "FORBIDDEN", "{project}");
    }
}

#[tokio::test]
async fn the_migration_finds_starters_in_the_audit_log() {
    let world = World::new().await;
    let kim = kim_with_a_project(&world).await;
    let run = async |sql: String| {
        let mut connection = world.database.connect().await;
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    };
    run("UPDATE projects SET started_by = NULL".into()).await;
    assert_eq!(refusal(&kim, &rename("notes")).await, "FORBIDDEN");

    let backfill = &MIGRATION[MIGRATION.find("DO $$").unwrap()..];
    run(format!("SET ROLE crewlist_confined; {backfill}")).await;
    assert_eq!(mutate(&kim, &rename("notes")).await["name"], "Renamed");
}

#[tokio::test]
async fn a_namesake_gets_its_own_address_and_is_never_guessed() {
    let world = World::new().await;
    let kim = world.script(&world.cast.kim.admin_token);
    let start = r#"createOrganization(name: "Globex") { slug }"#;
    let slug = text(&mutate(&kim, start).await["slug"]);
    assert!(slug.starts_with("globex-"), "{slug}");
    assert_eq!(refusal(&kim, start).await, "NAME_TAKEN");
    let at_address = r#"createOrganization(name: "Other", slug: "globex") { slug }"#;
    assert_eq!(refusal(&kim, at_address).await, "NAME_TAKEN");

    let dana = world.script(&world.cast.dana.admin_token);
    for (admin, org) in [(&dana, "acme"), (&kim, &slug)] {
        let renamed = format!(r#"renameOrganization(org: "{org}", name: "Twins") {{ slug }}"#);
        mutate(admin, &renamed).await;
    }
    let in_either = json!({ "org": "Twins", "name": "Notes" });
    assert_eq!(kim.post("/api/v1/projects", in_either).await.outcome(), (422, "which_org"));
}

#[tokio::test]
async fn an_admin_is_not_invited_as_a_viewer() {
    let world = World::new().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let invite = r#"inviteMember(org: "acme", email: "lee@new.test", role: ADMIN,
                                 projects: [{ project: "ledger", role: VIEWER }]) { id }"#;
    assert_eq!(refusal(&dana, invite).await, "INVALID");
    assert_eq!(acme(&dana, "invitations { nodes { id } }").await["nodes"], json!([]));
}

#[tokio::test]
async fn only_its_owner_is_told_where_a_token_was_revoked() {
    let world = World::new().await;
    let (email, role) = (world.cast.kim.email, OrgRole::Member);
    let joined = NewUser { email, name: "Kim", org: "globex", role, password_hash: None };
    world.accounts().add_user(joined).await.unwrap();
    let kim = world.script(&world.cast.kim.admin_token);
    let id =
        mutate(&kim, r#"createToken(name: "laptop") { token { id } }"#).await["token"]["id"].take();
    let noor = world.script(&world.cast.noor.admin_token);
    mutate(&noor, &format!(r#"revokeToken(org: "globex", id: {id})"#)).await;

    let listed = "tokens { nodes { id revokedIn } }";
    let own = kim.data(&format!("{{ viewer {{ {listed} }} }}")).await["viewer"]["tokens"].take();
    let in_acme = acme(&world.script(&world.cast.dana.admin_token), listed).await;
    for (tokens, expected) in [(own, json!(["globex"])), (in_acme, json!([]))] {
        let token = tokens["nodes"].as_array().unwrap().iter().find(|token| token["id"] == id);
        assert_eq!(token.unwrap()["revokedIn"], expected);
    }
}
