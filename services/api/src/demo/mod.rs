//! `crewlist-server demo`: a throw-away server on which scripted agents work.

mod agent;
mod story;

use std::{net::SocketAddr, time::Duration};

use accounts::Secret;
use anyhow::Context;
use sign_in::SignIn;
use tokio::time::sleep;

use crate::{
    Node, Services, Settings,
    database::Database,
    first_start::{LocalAccount, make_local_account},
    node::listen,
    serve::{StopSignals, say, until_stopped},
};
use agent::Agent;

/// Takes no setting but the address, so it can never touch a real installation.
pub(crate) async fn run(wanted: SocketAddr, pace: Duration) -> anyhow::Result<()> {
    // From here on, Ctrl-C leaves nothing behind.
    let signals = StopSignals::new()?;
    // Not under TMPDIR, which may be closed to the user that Postgres runs as.
    let folder = tempfile::Builder::new().prefix("crewlist-demo-").tempdir_in("/tmp");
    let folder = folder.context("cannot make a folder in /tmp")?;
    let listener = listen(wanted).or_else(|_| listen(SocketAddr::new(wanted.ip(), 0)))?;
    let address = listener.local_addr()?;
    let mut flags = vec![format!("--data-dir={}", folder.path().display())];
    if address.ip().is_loopback() {
        // Cookies ignore ports, so under 127.0.0.1 the demo's login would replace a real one.
        flags.push(format!("--public-url=http://localhost:{}", address.port()));
    }
    let settings = Settings::from_flags(flags)?;

    let database = Database::open(&settings).await?;
    let served = async {
        let node = Node::start_on(listener, &settings, &database).await?;
        let LocalAccount { project, token, link } =
            make_local_account(node.services(), "Ledger").await?;
        let sign_in = node.services().sign_in.clone();
        let claude = Agent::new(&node.url(), &project, &token, "claude")?;
        let codex = Agent::new(&node.url(), &project, &token, "codex")?;
        let idler = Agent::new(&node.url(), &project, &token, "gemini")?;
        let services = node.services().clone();
        let welcome = format!(
            "\nThis is a demo. Its data is in {}, until you press Ctrl-C.\n\
             Two scripted agents start work when you open the board. Turn on notices there, and a \
             third asks by one.\n\n  Board: {}\n\n",
            folder.path().display(),
            link.expose()
        );
        let crew = async {
            story::plan(&claude).await?;
            until_opened(&sign_in, &link).await?;
            let by_notice = async {
                until_notices_are_on(&services, &token).await?;
                story::ask_by_notice(&idler, pace).await
            };
            Ok(tokio::try_join!(story::play(&claude, &codex, pace), by_notice)?.0)
        };
        let crew = async {
            let Err::<_, anyhow::Error>(error) = crew.await;
            say(format_args!("The agents have stopped: {error:#}"));
        };
        until_stopped(node, &database, signals, &welcome, crew).await;
        anyhow::Ok(())
    };
    let served = served.await;
    served.and(database.close().await)
}

async fn until_opened(sign_in: &SignIn, link: &Secret) -> anyhow::Result<()> {
    let (_, code) = link.expose().rsplit_once('=').context("the link has no code")?;
    while sign_in.read_link(code).await?.is_some() {
        sleep(Duration::from_millis(250)).await;
    }
    Ok(())
}

async fn until_notices_are_on(services: &Services, token: &Secret) -> anyhow::Result<()> {
    let found = services.accounts.authenticate(token.expose(), None, None).await?;
    let (caller, _) = found.context("the demo's token does not work")?;
    while services.notices.channels(&caller).await?.is_empty() {
        sleep(Duration::from_millis(500)).await;
    }
    Ok(())
}
