use std::time::Duration;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures::future::join_all;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Validation, decode_header, jwk::JwkSet};
use testkit::{Value, World, eventually};

use super::app::{ALLOW, App, Browser, works};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 3600);

#[tokio::test]
async fn five_refreshes_at_once_and_a_late_one_all_work_and_a_replay_ends_the_grant() {
    let world = World::with().nodes(2).start().await;
    let app = App::new(&world).await;
    let first = app.connect(&world.cast.dana, &[], ALLOW).await;
    let mut answers = join_all((0..5).map(|turn| app.refresh(turn % 2, &first))).await;
    world.advance(MINUTE * 14).await;
    answers.push(app.refresh(1, &first).await);
    for answer in &answers {
        assert_eq!(answer.text("refresh_token"), answers[0].text("refresh_token"));
        assert!(works(&world, answer).await);
    }
    assert_ne!(answers[0].text("refresh_token"), first.text("refresh_token"));

    world.advance(MINUTE * 2).await;
    app.refresh(0, &first).await.is_error(400, "invalid_grant");
    app.refresh(0, &answers[0]).await.is_error(400, "invalid_grant");
    assert!(!works(&world, &answers[0]).await);
}

#[tokio::test]
async fn an_access_token_lasts_an_hour_and_a_grant_as_long_as_it_is_used() {
    let world = World::new().await;
    let app = App::new(&world).await;
    let mut tokens = app.connect(&world.cast.dana, &[], ALLOW).await;
    assert_eq!(
        (tokens.text("token_type"), tokens.body["expires_in"].as_u64()),
        ("Bearer", Some(3600))
    );
    world.advance(MINUTE * 58).await;
    assert!(works(&world, &tokens).await);
    world.advance(MINUTE * 3).await;
    assert!(!works(&world, &tokens).await);
    for _ in 0..3 {
        world.advance(DAY * 170).await;
        world.db().delete_expired().await.unwrap();
        tokens = app.refresh(0, &tokens).await;
        assert!(works(&world, &tokens).await);
    }
    world.advance(DAY * 181).await;
    app.refresh(0, &tokens).await.is_error(400, "invalid_grant");
}

#[tokio::test]
async fn rotating_the_key_signs_nobody_out_and_both_keys_are_published() {
    let world = World::with().nodes(2).start().await;
    let app = App::new(&world).await;
    let old = app.connect(&world.cast.dana, &[], ALLOW).await;
    assert!(works(&world, &old).await);
    let new_key = world.accounts().rotate_signing_key().await.unwrap();
    let new = app.refresh(0, &old).await;
    assert_eq!(decode_header(new.text("access_token")).unwrap().kid, Some(new_key));
    assert!(works(&world, &new).await && works(&world, &old).await);

    let published =
        async || Browser::stranger(&world).get("/oauth/jwks").await.json::<JwkSet>().await;
    let keys = published().await.unwrap();
    let mut validation = Validation::new(Algorithm::ES256);
    validation.set_issuer(&[world.url("")]);
    validation.set_audience(&[world.url("/mcp")]);
    for token in [old.text("access_token"), new.text("access_token")] {
        let header = decode_header(token).unwrap();
        assert_eq!(header.typ.as_deref(), Some("at+jwt"));
        let key = DecodingKey::from_jwk(keys.find(&header.kid.unwrap()).unwrap()).unwrap();
        let claims = jsonwebtoken::decode::<Value>(token, &key, &validation).unwrap().claims;
        assert_eq!(claims["client_id"], app.id);
    }
    world.advance(DAY).await;
    assert_eq!((keys.keys.len(), published().await.unwrap().keys.len()), (2, 1));
}

#[tokio::test]
async fn only_an_untouched_access_token_is_a_bearer() {
    let world = World::new().await;
    let browser = Browser::of(&world, &world.cast.dana).await;
    let tokens = App::new(&world).await.connect(&world.cast.dana, &[], ALLOW).await;
    let token = tokens.text("access_token");
    let [head, body, signature] = token.split('.').collect::<Vec<_>>()[..] else {
        panic!("{token}")
    };
    let mut claims: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(body).unwrap()).unwrap();
    claims["exp"] = i64::MAX.into();
    let mut header = decode_header(token).unwrap();
    header.alg = Algorithm::HS256;
    for bearer in [
        format!("{head}.{}.{signature}", URL_SAFE_NO_PAD.encode(claims.to_string())),
        format!("{head}.{body}."),
        jsonwebtoken::encode(&header, &claims, &EncodingKey::from_secret(&[7; 64]).unwrap())
            .unwrap(),
        tokens.text("refresh_token").to_owned(),
        browser.cookie.replace("crewlist=", ""),
    ] {
        assert!(
            world.accounts().authenticate(&bearer, None, None).await.unwrap().is_none(),
            "{bearer}"
        );
    }
    assert!(works(&world, &tokens).await);
}

#[tokio::test]
async fn with_postgres_away_a_refresh_is_a_503_and_the_token_lives() {
    let world = World::with().proxy().start().await;
    let app = App::new(&world).await;
    let tokens = app.connect(&world.cast.dana, &[], ALLOW).await;
    world.proxy().cut();
    app.refresh(0, &tokens).await.is_error(503, "temporarily_unavailable");
    world.proxy().mend();
    eventually("a refresh", async || app.refresh(0, &tokens).await.status == 200).await;
}
