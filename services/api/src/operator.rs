//! `crewlist-server admin`. What a script would read goes to standard output, alone.

use std::io::stdin;

use accounts::{NewUser, OrgRole, Scope};
use anyhow::Context;
use clap::Subcommand;

use crate::{Services, Settings, database::Database};

#[derive(Subcommand)]
pub(crate) enum Admin {
    /// Put a person in an organisation. A new organisation is made, with them as its owner
    AddUser {
        #[arg(long)]
        email: String,
        #[arg(long)]
        name: String,
        #[arg(long, value_name = "SLUG")]
        org: String,
        /// owner, admin or member
        #[arg(long, default_value = "member")]
        role: OrgRole,
        /// Read their password from the first line of standard input
        #[arg(long)]
        password_stdin: bool,
    },
    /// Start a project, and print it as org/project
    AddProject {
        #[arg(long, value_name = "SLUG")]
        org: String,
        #[arg(long)]
        name: String,
    },
    /// Make an API token, and print it
    AddToken {
        #[arg(long)]
        email: String,
        /// read, write or admin
        #[arg(long, default_value = "write")]
        scope: Scope,
        /// Limit it to one project
        #[arg(long, value_name = "ORG/PROJECT")]
        project: Option<String>,
    },
    /// Print a one-time link at which a person chooses a new password
    ResetLink {
        #[arg(long)]
        email: String,
    },
    /// Remove the passkeys, authenticator app and recovery codes of a person who has lost them all
    RemoveFactors {
        #[arg(long)]
        email: String,
    },
    /// Change a person's e-mail address
    SetAddress {
        #[arg(long)]
        email: String,
        /// The new address
        #[arg(long)]
        to: String,
    },
    /// Let a person limit and suspend any organisation, as the first account may
    SetOperator {
        #[arg(long)]
        email: String,
        /// Take that away instead
        #[arg(long)]
        remove: bool,
    },
    /// Sign OAuth access tokens with a new key from now on. Nobody is signed out
    RotateSigningKey,
}

impl Admin {
    pub(crate) async fn run(self, settings: &Settings, database: &Database) -> anyhow::Result<()> {
        let services = Services::open(settings, database, settings.listen).await?;
        let done = self.apply(&services).await;
        services.db.close().await;
        done
    }

    async fn apply(self, services: &Services) -> anyhow::Result<()> {
        let Services { accounts, sign_in, .. } = services;
        match self {
            Self::AddUser { email, name, org, role, password_stdin } => {
                let hash = match password_stdin {
                    true => Some(sign_in.hash_password(&read_password()?).await?),
                    false => None,
                };
                let password_hash = hash.as_deref();
                let new = NewUser { email: &email, name: &name, org: &org, role, password_hash };
                eprintln!("Added {} to {org}.", accounts.add_user(new).await?.name);
            }
            Self::AddProject { org, name } => {
                println!("{}", accounts.add_project(&org, &name).await?.path());
            }
            Self::AddToken { email, scope, project } => {
                let token = accounts.add_token(&email, scope, project.as_deref()).await?;
                println!("{}", token.expose());
            }
            Self::ResetLink { email } => {
                println!("{}", sign_in.reset_link(&email).await?.expose());
            }
            Self::RemoveFactors { email } => {
                sign_in.remove_factors(&email).await?;
                eprintln!("{email} has no second factor now.");
            }
            Self::SetAddress { email, to } => {
                sign_in.set_address(&email, &to).await?;
                eprintln!("The account of {email} now has the address {to}.");
            }
            Self::SetOperator { email, remove } => {
                accounts.set_operator(&email, !remove).await?;
                eprintln!("{email} is {} an operator.", if remove { "no longer" } else { "now" });
            }
            Self::RotateSigningKey => {
                eprintln!("Key {} signs from now on.", accounts.rotate_signing_key().await?);
            }
        }
        Ok(())
    }
}

fn read_password() -> anyhow::Result<String> {
    let line = stdin().lines().next().context("standard input is empty. Pipe the password in")?;
    line.context("cannot read the password from standard input")
}
