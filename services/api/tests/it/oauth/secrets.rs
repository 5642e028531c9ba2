//! What a reader of the database or of the logs could take away.

use grants::DEVICE_GRANT;
use reqwest::Response;
use sqlx::AssertSqlSafe;
use testkit::{Agent, Installation, Mailbox, SECRET_KEY, World, eventually, json};

use super::app::{ALLOW, Answer, App, CALLBACK, Pairs, VERIFIER, sent_back};

async fn dump(world: &World) -> String {
    let mut conn = world.database.connect().await;
    let tables =
        sqlx::query_scalar("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
    let tables: Vec<String> = tables.fetch_all(&mut conn).await.unwrap();
    let mut dump = String::new();
    for table in tables {
        let rows = sqlx::query_scalar(AssertSqlSafe(format!("SELECT t::text FROM {table} t")));
        let rows: Vec<String> = rows.fetch_all(&mut conn).await.unwrap();
        dump.extend(rows);
    }
    dump
}

#[tokio::test]
async fn neither_a_dump_nor_the_fullest_log_holds_a_usable_secret() {
    let (world, mut mailbox) = (World::new().await, Mailbox::start().await);
    let mut installation = Installation::new(env!("CARGO_BIN_EXE_crewlist-server"))
        .with("DATABASE_URL", &world.database.url())
        .with("CREWLIST_SECRET_KEY", SECRET_KEY)
        .with("CREWLIST_ALLOW_PRIVATE_URLS", "true")
        .with("CREWLIST_LOG", "trace");
    for (name, flag) in ["CREWLIST_SMTP_URL", "CREWLIST_MAIL_FROM"].into_iter().zip(mailbox.flags())
    {
        installation = installation.with(name, flag.split_once('=').unwrap().1);
    }
    let server = installation.serve().await;
    let post = async |path: &str, cookie: &str, form: Pairs<'_>| -> Response {
        let request = world.http.post(format!("{}{path}", server.url)).header("cookie", cookie);
        request.form(form).send().await.unwrap()
    };
    let dana = &world.cast.dana;

    post(
        "/login",
        "",
        &[("email", "typed-in-the-wrong@field.test"), ("password", "a wrong password")],
    )
    .await;
    let signed_in = post("/login", "", &[("email", dana.email), ("password", dana.password)]).await;
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();

    let metadata = json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "client_secret_post",
        "grant_types": ["authorization_code", DEVICE_GRANT] });
    let registering = world.http.post(format!("{}/oauth/register", server.url)).json(&metadata);
    let client = Answer::of(registering.send().await.unwrap()).await;
    let app = App { world: &world, id: client.text("client_id").to_owned() };
    let as_app = async |endpoint: &str, form: Pairs<'_>| {
        let proof =
            [("client_id", app.id.as_str()), ("client_secret", client.text("client_secret"))];
        Answer::of(post(endpoint, "", &[&proof, form].concat()).await).await
    };
    let code = sent_back(&post(&app.request(&[]), cookie, ALLOW).await)["code"].clone();
    let form = [("grant_type", "authorization_code"), ("code", &code), ("code_verifier", VERIFIER)];
    let first = as_app("/oauth/token", &form).await;
    let form = [("grant_type", "refresh_token"), ("refresh_token", first.text("refresh_token"))];
    let second = as_app("/oauth/token", &form).await;
    let device = as_app("/oauth/device", &[]).await;
    as_app(
        "/oauth/token",
        &[("grant_type", DEVICE_GRANT), ("device_code", device.text("device_code"))],
    )
    .await;
    for bearer in [second.text("access_token"), &dana.token] {
        Agent::new(&world.http, &format!("{}/p/acme/ledger/mcp", server.url), bearer, "claude")
            .add("A task")
            .await;
    }

    let query = format!(
        r#"mutation {{ createToken(name: "ci") {{ secret }}
            inviteMember(org: "acme", email: "lee@acme.test") {{ link }}
            createWebhook(org: "acme", url: "{}/nowhere") {{ secret }} }}"#,
        server.url
    );
    let request = world.http.post(format!("{}/graphql", server.url)).header("cookie", cookie);
    let made = Answer::of(request.json(&json!({ "query": query })).send().await.unwrap()).await;
    let made = |pointer| made.body["data"].pointer(pointer).unwrap().as_str().unwrap();
    let invitation = mailbox.letter().await;
    let webhook_key = sqlx::query_scalar("SELECT encode(decode(substr($1, 7), 'base64'), 'hex')");
    let webhook_key = webhook_key.bind(made("/createWebhook/secret"));
    let webhook_key: String =
        webhook_key.fetch_one(&mut world.database.connect().await).await.unwrap();

    // The dump is taken while the mail is still in the queue.
    mailbox.refuse_once("451 busy");
    post("/forgot", "", &[("email", dana.email)]).await;
    eventually("a failed delivery", async || installation.log().contains("a job failed")).await;
    let dump = dump(&world).await;
    let letter = mailbox.letter().await;
    assert_eq!(world.http.get(letter.link()).send().await.unwrap().status(), 200);
    let log = installation.log();
    assert!(dump.contains(dana.email) && dump.contains(",mail,") && log.contains("/oauth/token"));

    for secret in [
        SECRET_KEY,
        dana.password,
        "a wrong password",
        "typed-in-the-wrong",
        &dana.token,
        cookie.split_once('=').unwrap().1,
        client.text("client_secret"),
        &code,
        VERIFIER,
        first.text("refresh_token"),
        second.text("refresh_token"),
        second.text("access_token").rsplit('.').next().unwrap(),
        device.text("device_code"),
        device.text("user_code"),
        letter.link().split_once("code=").unwrap().1,
        invitation.link().split_once("code=").unwrap().1,
        made("/inviteMember/link").split_once("code=").unwrap().1,
        made("/createToken/secret"),
        made("/createWebhook/secret"),
        &webhook_key,
    ] {
        let random_part = secret.strip_prefix("crw").map_or(secret, |rest| &rest[2..60]);
        let as_bytea: String = random_part.bytes().map(|byte| format!("{byte:02x}")).collect();
        for (place, text) in [("dump", &dump), ("log", &log)] {
            assert!(
                !text.contains(random_part) && !text.contains(&as_bytea),
                "the {place} holds {secret}"
            );
        }
    }
}
