use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use accounts::{Accounts, Options, Scope};
use grants::{Approval, ClientClaim, Parameters};
use lists::ReadOnly;
use reqwest::Url;
use store::Db;
use testkit::{SECRET_KEY, World, json};
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use super::{refusal, signed_in};

/// Passes one connection on to Postgres, and counts the statements that are run over it.
async fn relay(mut client: TcpStream, to: String, statements: Arc<AtomicUsize>) -> io::Result<()> {
    let (mut answers, mut server) = TcpStream::connect(to).await?.into_split();
    let (mut requests, mut back) = client.split();
    let count = async {
        // The first message has no tag.
        let mut message = Vec::new();
        loop {
            let length = requests.read_u32().await?;
            message.extend(length.to_be_bytes());
            (&mut requests).take(u64::from(length) - 4).read_to_end(&mut message).await?;
            server.write_all(&message).await?;
            message = vec![requests.read_u8().await?];
            statements.fetch_add(usize::from(matches!(message[0], b'E' | b'Q')), SeqCst);
        }
    };
    tokio::select! {
        ended = count => ended,
        ended = io::copy(&mut answers, &mut back) => ended.map(drop),
    }
}

async fn access_token(world: &World) -> String {
    let metadata = json!({ "redirect_uris": ["https://app.example/"] }).to_string();
    let client = world.grants().register_client(metadata.as_bytes(), None).await.unwrap();
    let query = format!(
        "response_type=code&client_id={}&code_challenge_method=S256\
         &code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
        client["client_id"].as_str().unwrap()
    );
    let request = world.grants().read_authorization(&query, None).await.unwrap().unwrap();
    let dana = signed_in(world, &world.cast.dana).await;
    let back = world.grants().approve(&dana, &request, &Approval::default()).await.unwrap();
    let form = format!(
        "grant_type=authorization_code&code_verifier=dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk&{}",
        back.expose().split_once('?').unwrap().1
    );
    let (claim, form) = (
        ClientClaim { id: client["client_id"].as_str().map(Into::into), secret: None },
        Parameters::parse(form.as_bytes()),
    );
    json!(world.grants().exchange(&claim, &form, None).await.unwrap())["access_token"]
        .as_str()
        .unwrap()
        .into()
}

#[tokio::test]
async fn checking_a_credential_and_finding_its_project_is_one_statement() {
    let world = World::new().await;
    let (_proxy, url) = world.database.behind_proxy().await;
    let mut url = Url::parse(&url).unwrap();
    let postgres = format!("127.0.0.1:{}", url.port().unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    let statements = Arc::new(AtomicUsize::new(0));
    let counter = statements.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(relay(client, postgres.clone(), counter.clone()));
        }
    });
    let options = Options::new(world.url(""), SECRET_KEY.parse().unwrap());
    let db = Db::connect(url.as_str(), 1).await.unwrap();
    let accounts = Accounts::new(accounts::DirectoryDb::new(db, world.bus().clone()), options);

    // The first access token that a node sees makes it read the public keys.
    let (access_token, token) = (access_token(&world).await, &world.cast.dana.token);
    accounts.authenticate(&access_token, None, None).await.unwrap();
    for (bearer, expected) in [(token.as_str(), 1), (&access_token, 1), (&token[..70], 0)] {
        statements.store(0, SeqCst);
        let found = accounts.authenticate(bearer, Some(("acme", "ledger")), None).await.unwrap();
        assert_eq!(found.and_then(|(_, access)| access).is_some(), expected == 1);
        assert_eq!(statements.load(SeqCst), expected);
    }
}

#[tokio::test]
async fn a_token_reaches_what_its_person_scope_and_reach_all_allow() {
    let world = World::new().await;
    let (accounts, cast) = (world.accounts(), &world.cast);
    let narrow = accounts.add_token(cast.dana.email, Scope::Write, Some("Acme/Web")).await.unwrap();
    for (token, project, expected) in [
        (cast.dana.token.as_str(), ("ACME", "ledger"), Some(None)),
        (&cast.sam.read_token, ("acme", "ledger"), Some(Some(ReadOnly::Credential))),
        (narrow.expose(), ("acme", "web"), Some(None)),
        (narrow.expose(), ("acme", "ledger"), None),
        (&cast.kim.token, ("acme", "ledger"), None),
        (&cast.noor.token, ("acme", "ledger"), None),
        (&cast.dana.token, ("acme\0", "no\0ne"), None),
    ] {
        let (_, access) = accounts.authenticate(token, Some(project), None).await.unwrap().unwrap();
        assert_eq!(access.map(|access| access.read_only()), expected, "{project:?}");
    }
    assert_eq!(
        refusal(accounts.add_token(cast.kim.email, Scope::Read, Some("acme/web")).await),
        "not_found"
    );
}

#[tokio::test]
async fn a_member_starts_a_project_and_finds_it_by_any_of_its_names() {
    let world = World::new().await;
    let (accounts, kim) = (world.accounts(), signed_in(&world, &world.cast.kim).await);
    let made = accounts.create_project(&kim, None, "Café  App").await.unwrap();
    assert_eq!((made.project().path().as_str(), made.read_only()), ("acme/cafe-app", None));
    for (name, count) in [
        ("cafe-app", 1),
        ("CAFÉ APP", 1),
        ("Acme/Cafe App", 1),
        ("ledger", 0),
        ("globex/cafe-app", 0),
    ] {
        assert_eq!(accounts.find_projects(&kim, name).await.unwrap().len(), count, "{name}");
    }
    assert_eq!(refusal(accounts.create_project(&kim, None, "cafe app").await), "name_taken");
    assert_eq!(refusal(accounts.create_project(&kim, Some("globex"), "Mine").await), "not_found");
    assert_eq!(refusal(accounts.create_project(&kim, None, "Kim (human)").await), "invalid");
    for name in ["日本語", "中文"] {
        let made = accounts.create_project(&kim, None, name).await.unwrap();
        assert!(made.project().slug.starts_with("project-"));
    }
}
