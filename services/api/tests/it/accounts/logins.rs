use std::{net::IpAddr, time::Duration};

use sign_in::LOGIN_LIFE;
use testkit::World;

use super::{caller, code_in, refusal};

#[tokio::test]
async fn a_login_is_a_person_until_it_ends_or_expires() {
    let world = World::new().await;
    let dana = &world.cast.dana;
    let first = world
        .sign_in()
        .sign_in(" DANA@Acme.test", dana.password, None)
        .await
        .unwrap()
        .login()
        .unwrap();
    let second = world.login(dana).await;
    let person = caller(&world, &first).await.unwrap();
    assert!(person.is_human() && person.is_operator);

    world.sign_in().sign_out(&person).await.unwrap();
    assert!(caller(&world, &first).await.is_none() && caller(&world, &second).await.is_some());
    world.advance(LOGIN_LIFE).await;
    assert!(caller(&world, &second).await.is_none());
}

#[tokio::test]
async fn guesses_are_throttled_across_nodes_alike_for_known_and_unknown_addresses() {
    let world = World::with().nodes(2).start().await;
    let dana = &world.cast.dana;
    let [here, there] = ["192.0.2.1", "192.0.2.2"].map(|address| address.parse::<IpAddr>().ok());
    for email in [dana.email, "nobody@acme.test"] {
        for turn in 0..10 {
            let guess =
                world.nodes[turn % 2].services().sign_in.sign_in(email, "a guess", here).await;
            assert_eq!(refusal(guess), "wrong_password");
        }
        assert_eq!(
            refusal(world.sign_in().sign_in(email, dana.password, here).await),
            "rate_limited"
        );
    }
    world.sign_in().sign_in(dana.email, dana.password, there).await.unwrap();
    world.advance(Duration::from_secs(901)).await;
    world.sign_in().sign_in(dana.email, dana.password, here).await.unwrap();
}

#[tokio::test]
async fn a_sign_in_is_audited_with_the_address_that_only_a_trusted_proxy_may_name() {
    for (proxies, expected) in
        [("", "127.0.0.1"), ("10.0.0.0/8", "127.0.0.1"), ("127.0.0.1,10.0.0.0/8", "192.0.2.7")]
    {
        let world = World::with().flags([format!("--trusted-proxies={proxies}")]).start().await;
        let form = [("email", world.cast.dana.email), ("password", world.cast.dana.password)];
        let request = world.http.post(world.url("/login")).form(&form);
        request.header("x-forwarded-for", "192.0.2.66, 192.0.2.7, 10.1.1.1").send().await.unwrap();
        let entries = sqlx::query_as(
            "SELECT person_name, address FROM audit_log WHERE action = 'login.create'",
        );
        let entries: Vec<(String, String)> =
            entries.fetch_all(&mut world.database.connect().await).await.unwrap();
        assert_eq!(entries, [("Dana".to_owned(), expected.to_owned())]);
    }
}

#[tokio::test]
async fn a_link_signs_in_once_and_does_nothing_else() {
    let world = World::new().await;
    let link = world.sign_in().sign_in_link(world.cast.sam.email).await.unwrap();
    let code = code_in(link.expose());
    let reset = world.sign_in().reset_password(
        code,
        super::PASSWORD,
        accounts::manage::Keep::All,
        None,
        None,
    );
    assert_eq!(refusal(reset.await), "dead_link");
    let (one, other) = tokio::join!(
        world.sign_in().sign_in_by_link(code, None),
        world.sign_in().sign_in_by_link(code, None)
    );
    assert_ne!(one.is_ok(), other.is_ok());
}

#[tokio::test]
async fn a_sign_in_loses_to_a_password_change_that_overtakes_it() {
    let world = World::new().await;
    let (dana, mut conn) = (&world.cast.dana, world.database.connect().await);
    sqlx::raw_sql("BEGIN; UPDATE people SET password_hash = 'changed'")
        .execute(&mut conn)
        .await
        .unwrap();
    let commit = async {
        let waiting = "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted
                                      AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))";
        while !sqlx::query_scalar::<_, bool>(waiting).fetch_one(&mut conn).await.unwrap() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        sqlx::raw_sql("COMMIT").execute(&mut conn).await.unwrap();
    };
    let both =
        async { tokio::join!(world.sign_in().sign_in(dana.email, dana.password, None), commit) };
    assert_eq!(refusal(testkit::soon("the sign-in", both).await.0), "wrong_password");
}
