//! An org's rules on who and what gets in: a second factor, its own sign-in, the age of tokens,
//! and which apps.

use lists::{PersonId, Time};
use serde_json::json;
use store::Directory;
use url::Url;

use super::{Member, MemberSignIn, OrgAccess, OrgRules, members::known_member};
use crate::{Accounts, Error, OrgRole, Refusal, names};

/// The origin of every app that no host stands behind, such as Crewlist's own program.
pub const LOCAL_APPS: &str = "local";
const MOST_APPS: usize = 100;
const MOST_DAYS: i32 = 3650;

/// The rules to set. Those left out stay as they are.
#[derive(Clone, Debug, Default)]
pub struct RulesChange {
    pub requires_second_factor: Option<bool>,
    pub requires_sso: Option<bool>,
    pub token_days: Option<Option<i32>>,
    pub allowed_apps: Option<Option<Vec<String>>>,
}

/// What an org allows an app by. Its name is only its own word, and many register anew for each
/// user. The host that serves its metadata, or else the one that gets its codes, is neither.
pub fn app_origin(client_id: &str, redirect_uri: Option<&str>) -> String {
    let host = |url: &str| {
        let url = Url::parse(url).ok().filter(|url| url.scheme() == "https")?;
        url.host_str().map(str::to_owned)
    };
    host(client_id).or_else(|| host(redirect_uri?)).unwrap_or_else(|| LOCAL_APPS.to_owned())
}

impl Accounts {
    /// How each of the org's people signs in, so that an admin sees whom a rule would keep out.
    pub async fn member_sign_ins(&self, access: &OrgAccess) -> Result<Vec<MemberSignIn>, Error> {
        Ok(self.db().view(access, OrgRole::Admin).await?.member_sign_ins(None).await?)
    }

    /// Lets a member's second factor count again, on the word of an admin who has asked them. That
    /// word is of what had happened by `as_of`.
    pub async fn confirm_member(
        &self,
        access: &OrgAccess,
        person: PersonId,
        as_of: Option<Time>,
    ) -> Result<Member, Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let member = known_member(&mut directory, person).await?;
        access.require(member.role)?;
        access.caller().require_fresh()?;
        let doubted_at =
            directory.member_sign_ins(Some(person)).await?.pop().and_then(|it| it.doubted_at);
        if doubted_at.zip(as_of).is_some_and(|(latest, seen)| latest > seen) {
            return Err(Refusal::Invalid(format!(
                "{} has had another reset, or added a factor, since you looked. Look again, and ask them about that too.",
                member.name
            )).into());
        }
        if directory.set_in_doubt(person, false).await? {
            let entry = access.caller().author().did("member.confirm", member.label());
            directory.audit(access.org().id, &entry).await?;
        }
        self.db().commit(directory).await?;
        Ok(member)
    }

    /// They hold at once, also for credentials that exist. Nobody can set one that they fail.
    pub async fn set_org_rules(
        &self,
        access: &OrgAccess,
        change: RulesChange,
    ) -> Result<OrgRules, Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let (caller, org) = (access.caller(), access.org());
        let old = &org.rules;
        let rules = checked(OrgRules {
            requires_second_factor: change
                .requires_second_factor
                .unwrap_or(old.requires_second_factor),
            requires_sso: change.requires_sso.unwrap_or(old.requires_sso),
            token_days: change.token_days.unwrap_or(old.token_days),
            allowed_apps: change.allowed_apps.unwrap_or_else(|| old.allowed_apps.clone()),
        })?;
        if rules == *old {
            return Ok(rules);
        }
        if rules.requires_sso != old.requires_sso {
            access.require(OrgRole::Owner)?;
        }
        check_ready(&mut directory, &access, &rules).await?;
        caller.require_fresh()?;
        let entry = caller
            .author()
            .did("org.set_rules", &org.slug)
            .with(json!({ "from": old, "to": rules }));
        directory.audit(org.id, &entry).await?;
        directory.set_org_rules(org.id, &rules).await?;
        if caller.recheck(&mut directory).await?.contains(&org.id) {
            let text = "That would keep you out, as you are calling now. Sign in again, or use a newer token.";
            return Err(Refusal::invalid(text).into());
        }
        self.db().commit_narrowing(directory).await?;
        Ok(rules)
    }
}

/// In the form that is stored.
pub fn checked(rules: OrgRules) -> Result<OrgRules, Refusal> {
    if rules.token_days.is_some_and(|days| !(1..=MOST_DAYS).contains(&days)) {
        return Err(Refusal::Invalid(format!(
            "A token's life must be from 1 to {MOST_DAYS} days. Leave it out for no cap."
        )));
    }
    let Some(typed) = &rules.allowed_apps else { return Ok(rules) };
    if typed.len() > MOST_APPS {
        return Err(Refusal::LimitReached(format!(
            "Up to {MOST_APPS} apps can be listed. Remove some, or allow any."
        )));
    }
    let origin = |text: &String| match text.trim().to_lowercase() {
        text if text == LOCAL_APPS => Ok(text),
        text => names::domain(&text),
    };
    let mut origins = typed.iter().map(origin).collect::<Result<Vec<_>, _>>()?;
    origins.sort();
    origins.dedup();
    Ok(OrgRules { allowed_apps: Some(origins), ..rules })
}

/// Whoever switches a rule on shows that it can be met, and that an owner keeps a way in.
async fn check_ready(
    directory: &mut Directory,
    access: &OrgAccess,
    new: &OrgRules,
) -> Result<(), Error> {
    let (old, me) = (&access.org().rules, access.caller().person.id);
    let people = directory.member_sign_ins(None).await?;
    let own = people.iter().find(|it| it.member.id == me);
    let (has_factor, uses_sso) =
        own.map_or((false, false), |it| (it.has_second_factor, it.uses_sso));
    let owner_has_factor =
        people.iter().any(|it| it.member.role == OrgRole::Owner && it.has_second_factor);
    let has_password = directory.account(me).await?.is_some_and(|it| it.password_hash.is_some());
    let has_own_way = has_password || !directory.passkeys_of(me).await?.is_empty();
    let adds_sso = new.requires_sso && !old.requires_sso;
    let adds_factor = new.requires_second_factor && !old.requires_second_factor;
    let missing = if adds_factor && !has_factor && !uses_sso {
        "You have no second factor yourself. Add one under Settings, Security, first."
    } else if adds_factor && !owner_has_factor && directory.org_provider().await?.is_some() {
        "An owner needs a way in when the provider is down. One of them must add a second factor first."
    } else if adds_sso && !uses_sso {
        "Nothing shows yet that the provider works. Set it up, and go through it once yourself."
    } else if adds_sso && !has_own_way {
        "An owner needs a way in when the provider is down. Set a password or add a passkey first."
    } else {
        return Ok(());
    };
    Err(Refusal::invalid(missing).into())
}
