//! What a server prints when it starts, and makes if it has no account yet.

use std::env;

use accounts::{Accounts, NewUser, OrgRole, Scope, Secret, names};

use crate::database::Database;

const EMAIL: &str = "me@crewlist.localhost";
const ORG: &str = "local";
const PROJECT: &str = "Work";

/// Whole lines, or nothing.
pub(crate) async fn welcome(accounts: &Accounts, database: &Database) -> anyhow::Result<String> {
    let Some(data_dir) = database.data_dir() else {
        let link = accounts.first_account_link().await?;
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
        return Ok(format!("{kept}\n"));
    }

    let user = env::var("USER").ok().and_then(|user| names::name(&user, "").ok());
    let name = user.as_deref().unwrap_or("Me");
    let owner = NewUser { email: EMAIL, name, org: ORG, role: OrgRole::Owner, password: None };
    accounts.add_user(owner).await?;
    let project = accounts.add_project(ORG, PROJECT).await?.path();
    let token = accounts.add_token(EMAIL, Scope::Write, None).await?;
    let board = accounts.sign_in_link(EMAIL).await?;
    let (token, board, url) = (token.expose(), board.expose(), accounts.public_url());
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

The link works once, and the token is shown only now. For others:

  crewlist-server admin reset-link --email {EMAIL}
  crewlist-server admin add-token --email {EMAIL}

"
    ))
}
