//! `login` and `logout`.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail, ensure};
use reqwest::Method;
use serde_json::Value;

use crate::checkout::Checkout;
use crate::client::credentials::{Credential, Credentials, default_server};
use crate::client::{Client, Failure, oauth};
use crate::link::{Link, Settings, origin};
use crate::output::print;

#[derive(clap::Args)]
pub struct Login {
    /// The server's address. Left out, it is the linked project's or the last one used
    url: Option<String>,
    /// Sign in from another device, for a computer with no browser
    #[arg(long)]
    device: bool,
    /// Use an API token. Without a value it is read from stdin, and stays out of the shell's history
    #[arg(long, num_args = 0..=1, default_missing_value = "-", conflicts_with = "device")]
    token: Option<String>,
}

impl Login {
    pub async fn run(self) -> Result<()> {
        let client = Client::new(&chosen_server(self.url.as_deref())?)?;
        let credential = match self.token {
            Some(token) => Credential::Token { token: read_token(token)? },
            None if self.device => oauth::by_device(&client).await?,
            None => oauth::by_browser(&client).await?,
        };
        let asked = client
            .send_as(client.request(Method::GET, addresses::API_ME), credential.bearer())
            .await;
        let me: Value = match asked {
            Err(Failure::SignedOut(server)) => {
                bail!("{server} does not know this token; make one on its Connect page")
            }
            answer => answer?.json().await.context("this address is not a Crewlist server")?,
        };
        Credentials::change(|stored| stored.insert(&client.server, credential)).await?;
        print(format!("Signed in to {} as {}.", client.server, name_in(&me)))?;
        print("Next: run `crewlist init` in your repository.")?;
        Ok(())
    }
}

/// The person's name in the answer to `GET /me`.
pub fn name_in(me: &Value) -> &str {
    me["name"].as_str().unwrap_or("you")
}

#[derive(clap::Args)]
pub struct Logout {
    /// The server's address. Left out, it is the linked project's or the last one used
    url: Option<String>,
}

impl Logout {
    pub async fn run(self) -> Result<()> {
        let client = Client::new(&chosen_server(self.url.as_deref())?)?;
        let server = &client.server;
        match Credentials::change(|stored| stored.remove(server)).await? {
            None => print(format!("Not signed in to {server}."))?,
            Some(Credential::Token { .. }) => {
                print(format!(
                    "Signed out of {server}. The token works until you revoke it in Settings."
                ))?;
            }
            Some(Credential::Grant(grant)) => match oauth::revoke(&client, &grant).await {
                Ok(()) => print(format!("Signed out of {server}."))?,
                Err(_) => print(format!(
                    "Signed out here, but {server} could not be told. Revoke the connection in Settings."
                ))?,
            },
        }
        Ok(())
    }
}

/// A file that nobody has accepted is only ever quoted as a hint, never used.
fn chosen_server(given: Option<&str>) -> Result<String> {
    if let Some(address) = given {
        return origin(address);
    }
    if let Some(server) = Link::here().ok().map(|link| link.settings.server).or(default_server()?) {
        return Ok(server);
    }
    let checkout = Checkout::around(&std::env::current_dir()?);
    let named = checkout.and_then(|checkout| Settings::read(&checkout.root).ok()?);
    let example = named.map_or("https://crewlist.example.com".to_owned(), |file| file.server);
    bail!("give the server's address, as in `crewlist login {example}`")
}

fn read_token(mut token: String) -> Result<String> {
    if token == "-" {
        if std::io::stdin().is_terminal() {
            eprint!("Paste the token: ");
        }
        token.clear();
        std::io::stdin().read_line(&mut token)?;
    }
    let token = token.trim();
    ensure!(
        token.starts_with("crw_") && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "an API token starts with crw_; make one on the board's Connect page"
    );
    Ok(token.to_owned())
}
