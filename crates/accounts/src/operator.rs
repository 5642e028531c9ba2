//! The operator's commands. Whoever can run them has the database, so no caller is checked.

use lists::Person;
use serde_json::json;
use store::{
    Directory,
    directory::{Account, Author, Expiry, NewCredential},
};

use crate::{
    Accounts, CredentialKind, Error, Fault, OrgRole, Project, Reach, Refusal, Scope, Secret, names,
    projects,
};
use secrets::Prefix;

const TOKEN_NAME: &str = "command line";

pub struct NewUser<'a> {
    pub email: &'a str,
    pub name: &'a str,
    /// A slug. A new org is made, with this person as its owner.
    pub org: &'a str,
    /// The role in an org that exists.
    pub role: OrgRole,
    pub password_hash: Option<&'a str>,
}

impl Accounts {
    pub async fn has_accounts(&self) -> Result<bool, Fault> {
        self.db().directory(None).await?.has_accounts().await
    }

    /// Puts a person in an org, and makes whichever of the two is new.
    pub async fn add_user(&self, new: NewUser<'_>) -> Result<Person, Error> {
        let email = names::email(new.email)?;
        let name = names::name(new.name, "A person's name")?;
        let slug = names::slug(new.org)?;

        let mut directory = self.db().directory(None).await?;
        let made = directory.insert_person(&email, &name, new.password_hash).await?;
        if made.is_none() && new.password_hash.is_some() {
            return Err(Refusal::Taken(format!(
                "{email} already has an account. Leave out the password, or change it with reset-link."
            ))
            .into());
        }
        let person = known_account(&mut directory, &email).await?.person();
        let (org, role) = match directory.insert_org(&slug, &slug).await? {
            Some(org) => {
                directory.audit(org, &Author::operator().did("org.create", &slug)).await?;
                (org, OrgRole::Owner)
            }
            None => {
                let org = directory.org_by_slug(&slug).await?;
                (org.ok_or_else(|| Refusal::not_found("organisation", &slug))?, new.role)
            }
        };
        let room = directory.enter_to_add(org).await?;
        if !directory.insert_member(person.id, role).await? {
            let text = format!("{email} is already in {slug}. Change their role on the board.");
            return Err(Refusal::Taken(text).into());
        }
        if room.members >= room.max_members {
            return Err(Refusal::org_limit("members", room.max_members).into());
        }
        let entry = Author::operator().did("member.add", email).with(json!({ "role": role }));
        directory.audit(org, &entry).await?;
        self.db().commit(directory).await?;
        Ok(person)
    }

    /// Lets a person limit and suspend any org, or takes that away from any but the last.
    pub async fn set_operator(&self, email: &str, is_operator: bool) -> Result<(), Error> {
        let mut directory = self.db().directory(None).await?;
        let account = known_account(&mut directory, email).await?;
        if directory.lock_operators().await? == [account.id] && !is_operator {
            return Err(Refusal::only_operator(&account.email).into());
        }
        directory.set_operator(account.id, is_operator).await?;
        let action = if is_operator { "operator.add" } else { "operator.remove" };
        let entry = Author::operator().did(action, account.email);
        directory.audit_person(account.id, &Reach::All, &entry).await?;
        Ok(self.db().commit(directory).await?)
    }

    pub async fn add_project(&self, org: &str, name: &str) -> Result<Project, Error> {
        let slug = names::slug(org)?;
        let mut directory = self.db().directory(None).await?;
        let org = directory.org_by_slug(&slug).await?;
        let org = org.ok_or_else(|| Refusal::not_found("organisation", &slug))?;
        let project =
            projects::insert(&mut directory, org, &slug, name, Author::operator()).await?;
        self.db().commit(directory).await?;
        Ok(project)
    }

    /// A token for all the person's projects, or for the one named as `org/project`.
    pub async fn add_token(
        &self,
        email: &str,
        scope: Scope,
        project: Option<&str>,
    ) -> Result<Secret, Error> {
        let mut directory = self.db().directory(None).await?;
        let account = known_account(&mut directory, email).await?;
        let reach = match project {
            None => Reach::All,
            Some(path) => {
                directory.identify(account.id).await?;
                let found =
                    directory.own_project(&lists::text::one_line(path).to_lowercase()).await?;
                Reach::Projects(vec![found.ok_or_else(|| Refusal::NotFound {
                    what: "project",
                    text: format!(
                        "{} is on no project \"{}\". Name one of theirs as org/project.",
                        account.email,
                        lists::text::excerpt(path)
                    ),
                })?])
            }
        };
        let token = Prefix::TOKEN.generate();
        directory
            .insert_credential(NewCredential {
                person: account.id,
                kind: CredentialKind::Token,
                name: TOKEN_NAME,
                digest: Some(&token.digest()),
                scope,
                reach: &reach,
                expiry: Expiry::Never,
            })
            .await?;
        let details = json!({ "scope": scope, "for": account.email });
        let entry = Author::operator().did("token.create", TOKEN_NAME).with(details);
        directory.audit_person(account.id, &reach, &entry).await?;
        self.db().commit(directory).await?;
        Ok(token)
    }
}

pub async fn known_account(directory: &mut Directory, email: &str) -> Result<Account, Error> {
    let email = names::email(email)?;
    let account = directory.account_by_email(&email).await?;
    Ok(account.ok_or_else(|| Refusal::NotFound {
        what: "account",
        text: format!("{email} has no account. Make one with add-user."),
    })?)
}
