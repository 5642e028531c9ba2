use std::collections::BTreeSet;

use testkit::{Answer, Value};

use super::{Pass, Stage, check_complete};

const ANY_ADMIN_TOKEN: &str = "U . . . F F . . . . .";
const WHOLE_ACCOUNT: &str = "U . . . F F . . . . F";
const MEMBERS: &str = "U H . . F F . . . . F";
const THROUGH_ORG: &str = "U H H . F F . . . . F";
const ON_PROJECT: &str = "U H H . F F . . . . H";
const EDITORS: &str = "U H H F F F . . . . H";
const ADMINS: &str = "U H F F F F F . . . F";
const PROJECT_ADMINS: &str = "U H H F F F F . . . F";
const NO_TOKEN: &str = "U F F F F F F F F F F";
const OWNERS: &str = "U H F F F F F F . . F";
const OPERATOR: &str = "U F F F F F F F F . F";
const ITS_OWNER: &str = "U H H H F F H . H H H";

const OTHER_TENANT: usize = 1;
const ACME: &str = r#"org: "acme""#;
const LEDGER: &str = r#"org: "acme", project: "ledger""#;

/// Who may, the field, and its arguments, in which `ACME` and `LEDGER` stand for the above.
///
/// A field needs a row if it takes arguments or starts an operation. One without a row is selected
/// along with the field that leads to it.
const ROWS: &[(&str, &str, &str)] = &[
    (ANY_ADMIN_TOKEN, "Query.viewer", ""),
    (ANY_ADMIN_TOKEN, "Viewer.organizations", ""),
    (ANY_ADMIN_TOKEN, "Viewer.tokens", ""),
    (ANY_ADMIN_TOKEN, "Viewer.connections", ""),
    (ANY_ADMIN_TOKEN, "Viewer.logins", ""),
    (ITS_OWNER, "Viewer.madeWith", r#"token: "$OWN_TOKEN""#),
    (OPERATOR, "Query.organizations", ""),
    (MEMBERS, "Query.organization", r#"slug: "acme""#),
    (MEMBERS, "Organization.members", ""),
    (MEMBERS, "Organization.projects", ""),
    (THROUGH_ORG, "Organization.project", r#"slug: "ledger""#),
    (THROUGH_ORG, "Project.members", ""),
    (THROUGH_ORG, "Project.sessions", ""),
    (THROUGH_ORG, "Project.claims", ""),
    (THROUGH_ORG, "Project.runs", ""),
    (THROUGH_ORG, "Project.runners", ""),
    (THROUGH_ORG, "Project.runUsage", ""),
    (THROUGH_ORG, "Project.items", ""),
    (THROUGH_ORG, "Project.figures", ""),
    (PROJECT_ADMINS, "Project.reachedBy", ""),
    (ADMINS, "Organization.figures", ""),
    (ADMINS, "Organization.signIns", ""),
    (ADMINS, "Organization.sso", ""),
    (ADMINS, "Organization.offboarding", r#"member: "$MEMBER""#),
    (ADMINS, "Organization.invitations", ""),
    (ADMINS, "Organization.tokens", ""),
    (ADMINS, "Organization.connections", ""),
    (ADMINS, "Organization.webhooks", ""),
    (ADMINS, "Organization.forges", ""),
    (ADMINS, "Organization.repositories", ""),
    (ADMINS, "Organization.madeBy", r#"member: "$MEMBER""#),
    (ADMINS, "Organization.madeWith", r#"token: "$TOKEN""#),
    (ADMINS, "Webhook.deliveries", ""),
    (ADMINS, "Organization.auditLog", ""),
    (ADMINS, "Organization.usage", ""),
    (ON_PROJECT, "Subscription.projectEvents", "LEDGER, after: 0"),
    (ADMINS, "Subscription.auditLog", "ACME, after: 0"),
    (WHOLE_ACCOUNT, "Mutation.createOrganization", r#"name: "New""#),
    (ANY_ADMIN_TOKEN, "Mutation.createToken", r#"name: "Own""#),
    (ON_PROJECT, "Mutation.createToken", r#"LEDGER, name: "Narrow""#),
    (ADMINS, "Mutation.createToken", r#"ACME, name: "CI", serviceAccount: "$MEMBER""#),
    (ITS_OWNER, "Mutation.revokeToken", r#"id: "$OWN_TOKEN""#),
    (ADMINS, "Mutation.resumeToken", r#"ACME, id: "$TOKEN""#),
    (ADMINS, "Mutation.revokeToken", r#"ACME, id: "$TOKEN""#),
    (ITS_OWNER, "Mutation.revokeConnection", r#"id: "$OWN_CONNECTION""#),
    (ADMINS, "Mutation.revokeConnection", r#"ACME, id: "$CONNECTION""#),
    (MEMBERS, "Mutation.createProject", r#"ACME, name: "By GraphQL""#),
    (EDITORS, "Mutation.freeClaim", r#"LEDGER, key: "$HELD""#),
    (EDITORS, "Mutation.setProjectGate", "LEDGER, gate: FAILED"),
    (EDITORS, "Mutation.stopRun", r#"LEDGER, id: "1""#),
    (EDITORS, "Mutation.endSession", r#"LEDGER, session: "$SESSION""#),
    (ADMINS, "Mutation.renameOrganization", r#"ACME, name: "Renamed""#),
    (ADMINS, "Mutation.inviteMember", r#"ACME, email: "ada@example.test""#),
    (OWNERS, "Mutation.inviteMember", r#"ACME, email: "bo@example.test", role: OWNER"#),
    (ADMINS, "Mutation.revokeInvitation", r#"ACME, id: "$INVITATION""#),
    (ADMINS, "Mutation.addServiceAccount", r#"ACME, name: "Robot""#),
    (ADMINS, "Mutation.setProjectMember", r#"LEDGER, member: "$MEMBER", role: EDITOR"#),
    (ADMINS, "Mutation.removeProjectMember", r#"LEDGER, member: "$MEMBER""#),
    (ADMINS, "Mutation.confirmMember", r#"ACME, member: "$MEMBER""#),
    (ADMINS, "Mutation.setMemberRole", r#"ACME, member: "$MEMBER", role: ADMIN"#),
    (ADMINS, "Mutation.removeMember", r#"ACME, member: "$MEMBER""#),
    (ADMINS, "Mutation.createWebhook", r#"ACME, url: "$URL""#),
    (ADMINS, "Mutation.redeliverWebhook", r#"ACME, delivery: "$DELIVERY""#),
    (ADMINS, "Mutation.updateWebhook", r#"ACME, id: "$WEBHOOK", enabled: false"#),
    (ADMINS, "Mutation.renewWebhookSecret", r#"ACME, id: "$WEBHOOK""#),
    (ADMINS, "Mutation.deleteWebhook", r#"ACME, id: "$WEBHOOK""#),
    (ADMINS, "Mutation.connectGitHub", r#"ACME, url: "$URL_OF_GITHUB""#),
    (ADMINS, "Mutation.connectGitea", r#"ACME, url: "$URL_OF_GITEA", token: "$GITEA_TOKEN""#),
    (
        ADMINS,
        "Mutation.mapRepository",
        r#"LEDGER, forge: "$FORGE", name: "Codertocat/Hello-World""#,
    ),
    (ADMINS, "Mutation.updateForge", r#"ACME, id: "$FORGE", mayWrite: true"#),
    (ADMINS, "Mutation.reconcileForge", r#"ACME, id: "$FORGE""#),
    (ADMINS, "Mutation.unmapRepository", r#"ACME, id: "$REPOSITORY""#),
    (ADMINS, "Mutation.disconnectForge", r#"ACME, id: "$FORGE""#),
    (ADMINS, "Mutation.setOrganizationRules", "ACME, tokenDays: 30"),
    (OWNERS, "Mutation.addDomain", r#"ACME, name: "other.test""#),
    (OWNERS, "Mutation.proveDomain", r#"ACME, name: "acme.test""#),
    (OWNERS, "Mutation.removeDomain", r#"ACME, name: "other.test""#),
    (
        OWNERS,
        "Mutation.setSsoProvider",
        r#"ACME, issuer: "$URL_OF_GITEA", clientId: "a", clientSecret: "b""#,
    ),
    (OWNERS, "Mutation.removeSsoProvider", "ACME"),
    (NO_TOKEN, "Mutation.requestAddressChange", r#"email: "new@acme.test""#),
    (ITS_OWNER, "Mutation.endLogins", r#"id: "$OWN_LOGIN""#),
    (ADMINS, "Mutation.renameProject", r#"LEDGER, name: "Books""#),
    (ADMINS, "Mutation.archiveProject", "LEDGER"),
    (ADMINS, "Mutation.deleteProject", "LEDGER"),
    (OPERATOR, "Mutation.setLimits", "ACME, members: 50"),
    (OPERATOR, "Mutation.suspendOrganization", "ACME, suspended: false"),
    (OWNERS, "Mutation.deleteOrganization", "ACME"),
];

/// The operation in which a type's fields go, at the `_`.
fn way_to(parent: &str) -> &str {
    match parent {
        "Query" => "{ _ }",
        "Mutation" => "mutation { _ }",
        "Subscription" => "subscription { _ }",
        "Viewer" => "{ viewer { _ } }",
        "Organization" => r#"{ organization(slug: "acme") { _ } }"#,
        "Project" => r#"{ organization(slug: "acme") { project(slug: "ledger") { _ } } }"#,
        "Webhook" => r#"{ organization(slug: "acme") { webhooks { nodes { _ } } } }"#,
        other => panic!("say how a query gets to {other}"),
    }
}

fn is_gate(parent: &str, field: &Value) -> bool {
    let name = format!("{parent}.{}", field["name"].as_str().unwrap());
    !field["args"][0].is_null() || ROWS.iter().any(|row| row.1 == name)
}

struct Schema(Vec<Value>);

impl Schema {
    async fn read(stage: &Stage) -> Self {
        let query = "{ __schema { types { name fields { name args { name }
            type { name ofType { name ofType { name ofType { name } } } } } } } }";
        let data = stage.world.script(&stage.world.cast.dana.admin_token).data(query).await;
        Self(data["__schema"]["types"].as_array().unwrap().clone())
    }

    fn fields(&self, name: &str) -> &[Value] {
        let fields = self.0.iter().find(|it| it["name"] == name).unwrap()["fields"].as_array();
        fields.map_or(&[], Vec::as_slice)
    }

    fn needing_rows(&self) -> BTreeSet<String> {
        let types = self.0.iter().map(|it| it["name"].as_str().unwrap());
        let of_type = |parent| {
            let is_root = ["Query", "Mutation", "Subscription"].contains(&parent);
            let gates = self.fields(parent).iter().filter(move |it| is_root || is_gate(parent, it));
            gates.map(move |field| format!("{parent}.{}", field["name"].as_str().unwrap()))
        };
        types.filter(|name| !name.starts_with("__")).flat_map(of_type).collect()
    }

    /// All that is under a field, as far as the next one that has a row.
    fn selection(&self, field: &Value) -> String {
        let mut wrappers = std::iter::successors(Some(&field["type"]), |it| it.get("ofType"));
        let parent = wrappers.find_map(|it| it["name"].as_str()).unwrap();
        let plain = self.fields(parent).iter().filter(|it| !is_gate(parent, it));
        let parts: Vec<_> = plain
            .map(|it| format!("{}{}", it["name"].as_str().unwrap(), self.selection(it)))
            .collect();
        if parts.is_empty() { String::new() } else { format!(" {{ {} }}", parts.join(" ")) }
    }
}

pub async fn walk(stage: &Stage, pass: Pass) {
    let schema = Schema::read(stage).await;
    check_complete(schema.needing_rows(), ROWS.iter().map(|row| row.1.to_owned()).collect());

    for (row, what, given) in ROWS {
        let (parent, name) = what.split_once('.').unwrap();
        let field = schema.fields(parent).iter().find(|field| field["name"] == name).unwrap();
        let arguments = stage.fill(&given.replace("LEDGER", LEDGER).replace("ACME", ACME));
        let call = format!("{name}({arguments}){}", schema.selection(field)).replace("()", "");
        let query = way_to(parent).replace('_', &call);

        for (caller, expected) in pass.callers(row, parent == "Mutation") {
            let answer = ask(stage, caller, &query).await;
            stage.check(what, caller, expected, letter(&answer), &answer.body.to_string());
            if caller == OTHER_TENANT && expected == 'H' {
                let absent = ask(stage, caller, &query.replace("acme", "none")).await;
                assert_eq!(
                    answer.body.to_string(),
                    absent.body.to_string().replace("none", "acme")
                );
            }
        }
        if pass == Pass::Denied && *row == ADMINS && given.contains('$') && !given.contains("$URL")
        {
            let at_home = query.replace("acme", "globex").replace("ledger", "vault");
            let answer = ask(stage, OTHER_TENANT, &at_home).await;
            stage.check(&at_home, OTHER_TENANT, 'H', letter(&answer), &answer.body.to_string());
        }
    }
}

/// The answer, or a subscription's first.
async fn ask(stage: &Stage, caller: usize, query: &str) -> Answer {
    let script = stage.world.script(&stage.tokens[caller]);
    let answer = script.graphql(query).await;
    if answer.status != 406 {
        return answer;
    }
    Answer { body: script.subscribe(query).await.next().await.unwrap(), ..answer }
}

fn letter(answer: &Answer) -> char {
    match answer.code() {
        "" if answer.body["data"].is_object() => '.',
        "UNAUTHENTICATED" => 'U',
        "FORBIDDEN" | "READ_ONLY" => 'F',
        "NOT_FOUND" => 'H',
        _ => '?',
    }
}
