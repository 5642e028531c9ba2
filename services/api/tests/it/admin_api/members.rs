use testkit::{World, json};

use super::{acme, id_of, mutate, nodes, refusal, text};

fn set_role(id: &str, role: &str) -> String {
    format!(r#"setMemberRole(org: "acme", member: "{id}", role: {role}) {{ role }}"#)
}

fn remove(id: &str) -> String {
    format!(r#"removeMember(org: "acme", member: "{id}")"#)
}

#[tokio::test]
async fn only_owners_make_owners_and_the_last_one_stays() {
    let world = World::new().await;
    let [dana, sam] = [&world.cast.dana, &world.cast.sam].map(|it| world.script(&it.admin_token));
    let dana_id = id_of(&world, &world.cast.dana.token).await;
    let sam_id = id_of(&world, &world.cast.sam.token).await;

    for attempt in [set_role(&sam_id, "OWNER"), set_role(&dana_id, "MEMBER"), remove(&dana_id)] {
        assert_eq!(refusal(&sam, &attempt).await, "FORBIDDEN");
    }
    assert_eq!(refusal(&dana, &set_role(&dana_id, "ADMIN")).await, "LAST_OWNER");
    assert_eq!(refusal(&dana, &remove(&dana_id)).await, "LAST_OWNER");
    assert_eq!(
        refusal(&dana, &remove(&id_of(&world, &world.cast.noor.token).await)).await,
        "NOT_FOUND"
    );

    mutate(&dana, &set_role(&sam_id, "OWNER")).await;
    let leave = |id| format!("mutation {{ {} }}", remove(id));
    let (dana_leaves, sam_leaves) = (leave(&dana_id), leave(&sam_id));
    let (first, second) = tokio::join!(dana.graphql(&dana_leaves), sam.graphql(&sam_leaves));
    let mut codes = [first.code(), second.code()];
    codes.sort_unstable();
    assert_eq!(codes, ["", "LAST_OWNER"]);
}

#[tokio::test]
async fn a_demoted_admins_invitations_are_no_way_back_in() {
    let world = World::new().await;
    let [dana, sam] = [&world.cast.dana, &world.cast.sam].map(|it| world.script(&it.admin_token));
    let invite =
        |email| format!(r#"inviteMember(org: "acme", email: "{email}", role: ADMIN) {{ id }}"#);
    mutate(&sam, &invite("sam@home.test")).await;
    let id = text(&mutate(&dana, &invite("lee@acme.test")).await["id"]);

    mutate(&dana, &set_role(&id_of(&world, &world.cast.sam.token).await, "MEMBER")).await;
    assert_eq!(
        nodes(&acme(&dana, "invitations { nodes { email } }").await, "email"),
        ["lee@acme.test"]
    );
    mutate(&dana, &format!(r#"revokeInvitation(org: "acme", id: "{id}")"#)).await;
    assert_eq!(acme(&dana, "invitations { totalCount }").await["totalCount"], 0);
}

#[tokio::test]
async fn a_service_account_can_outlive_the_admin_who_set_it_up() {
    let world = World::new().await;
    let [dana, sam] = [&world.cast.dana, &world.cast.sam].map(|it| world.script(&it.admin_token));
    let ci =
        text(&mutate(&sam, r#"addServiceAccount(org: "acme", name: "CI") { id }"#).await["id"]);
    let put = format!(
        r#"setProjectMember(org: "acme", project: "ledger", member: "{ci}", role: EDITOR) {{ slug }}"#
    );
    mutate(&sam, &put).await;
    let token_for = |id: &str| {
        format!(r#"createToken(name: "deploy", org: "acme", serviceAccount: "{id}") {{ secret }}"#)
    };
    let script = world.script(&text(&mutate(&sam, &token_for(&ci)).await["secret"]));
    assert_eq!(
        refusal(&sam, &token_for(&id_of(&world, &world.cast.dana.token).await)).await,
        "FORBIDDEN"
    );
    assert_eq!(refusal(&dana, &set_role(&ci, "OWNER")).await, "INVALID");
    assert_eq!(
        refusal(&sam, r#"addServiceAccount(org: "acme", name: "dana") { id }"#).await,
        "NAME_TAKEN"
    );

    let sam_id = id_of(&world, &world.cast.sam.token).await;
    mutate(&dana, &format!(r#"removeMember(org: "acme", member: "{sam_id}", keep: true)"#)).await;
    assert_eq!(script.post("items", json!({ "title": "Deploy" })).await.status, 201);
    assert_eq!(script.get("/api/v1/projects/acme/web/items").await.status, 404);
    mutate(&dana, &remove(&ci)).await;
    assert_eq!(script.get("items").await.status, 401);
}
