//! What a server prints when it starts, and makes if it has no account yet.

use std::{
    env,
    io::{IsTerminal, stdout},
};

use accounts::{NewUser, OrgRole, Scope, Secret, names};

use crate::{Services, database::Database};

const EMAIL: &str = "me@crewlist.localhost";
const ORG: &str = "local";

/// Whole lines, or nothing.
pub(crate) async fn welcome(services: &Services, database: &Database) -> anyhow::Result<String> {
    let Services { accounts, sign_in, .. } = services;
    let Some(data_dir) = database.data_dir() else {
        let link = sign_in.first_account_link().await?;
        let invite = |link: Secret| {
            format!(
                "\nMake the first account at this link, within a day:\n\n  {}\n\n",
                link.expose()
            )
        };
        return Ok(link.map(invite).unwrap_or_default());
    };
    let kept = format!("Your data is in {}.", data_dir.display());
    if accounts.has_accounts().await? {
        return Ok(format!("{kept}\n{}", way_back_in(sign_in).await));
    }

    let LocalAccount { project, token, link } = make_local_account(services, "Work").await?;
    // As it was typed, since a build in a checkout is not on the PATH.
    let server = env::args_os().next().unwrap_or_else(|| "crewlist-server".into());
    let server = server.display();
    let (token, board, url) = (token.expose(), link.expose(), accounts.public_url());
    Ok(format!(
        "
Welcome to Crewlist. You have an account ({EMAIL}) and a project ({project}).
{kept}

  Board: {board}
  Token: {token}

Connect Claude Code:

  claude mcp add --scope user --transport http crewlist {url}/mcp --header 'Authorization: Bearer {token}'

Connect Codex (keep the export in your shell's profile):

  export CREWLIST_TOKEN={token}
  codex mcp add crewlist --url {url}/mcp --bearer-token-env-var CREWLIST_TOKEN

Codex asks before each edit of an item. To let it go ahead, add this line under
[mcp_servers.crewlist] in ~/.codex/config.toml: default_tools_approval_mode = \"approve\"

The link works once, and each start on a terminal prints a new one. The token is shown only now;
the board's Connect page makes others, and so does:

  {server} admin add-token --email {EMAIL}

"
    ))
}

/// The local account has no password, so a lost login would lock its owner out. The link is for a
/// terminal only, since others may read a service's log.
async fn way_back_in(sign_in: &sign_in::SignIn) -> String {
    if stdout().is_terminal()
        && let Ok(link) = sign_in.sign_in_link(EMAIL).await
    {
        return format!("\n  Board: {}\n\n", link.expose());
    }
    String::new()
}

pub(crate) struct LocalAccount {
    /// As `org/project`.
    pub project: String,
    pub token: Secret,
    /// Signs the account in, once.
    pub link: Secret,
}

pub(crate) async fn make_local_account(
    Services { accounts, sign_in, .. }: &Services,
    project: &str,
) -> anyhow::Result<LocalAccount> {
    let user = env::var("USER").ok().and_then(|user| names::name(&user, "").ok());
    let name = user.as_deref().unwrap_or("Me");
    let owner = NewUser { email: EMAIL, name, org: ORG, role: OrgRole::Owner, password_hash: None };
    accounts.add_user(owner).await?;
    Ok(LocalAccount {
        project: accounts.add_project(ORG, project).await?.path(),
        token: accounts.add_token(EMAIL, Scope::Write, None).await?,
        link: sign_in.sign_in_link(EMAIL).await?,
    })
}
