//! Revoking a token, and with it what it made.

use lists::{CredentialId, OrgId};
use store::{Directory, manage::Maker};

use super::{
    Keep, Made, OrgAccess, Token,
    made::{self, Closing},
    tokens::{audit_entry, pick, revoke},
};
use crate::{Accounts, Caller, Error, Fault, OrgRole, Refusal};

impl Accounts {
    /// What one of the caller's own tokens has made, also through other tokens.
    pub async fn made_with(&self, caller: &Caller, id: CredentialId) -> Result<Vec<Made>, Error> {
        let token = pick(self.tokens(caller).await?, id)?;
        let mut directory = self.db().directory(Some(token.owner)).await?;
        Ok(made_with(&mut directory, &token, |org| caller.covers(org)).await?)
    }

    /// What anyone's token has made in the org.
    pub async fn made_in_org_with(
        &self,
        access: &OrgAccess,
        id: CredentialId,
    ) -> Result<Vec<Made>, Error> {
        let (mut directory, org) = (self.db().view(access, OrgRole::Admin).await?, access.org());
        pick(directory.org_tokens().await?, id)?;
        Ok(made::in_org(&mut directory, org.id, &org.slug, Maker::Token(id)).await?)
    }

    /// Revokes one of the caller's own tokens, and gives what was closed with it. Without `keep`,
    /// a rotation keeps all that the token made, and any other revocation nothing.
    pub async fn revoke_token(
        &self,
        caller: &Caller,
        id: CredentialId,
        keep: Option<Keep>,
    ) -> Result<Vec<Made>, Error> {
        let token = pick(self.tokens(caller).await?, id)?;
        let mut directory = self.db().lock_account(caller).await?;
        for hold in &caller.holds {
            let maker = Maker::Token(id);
            if !made::in_orgs_of(&mut directory, token.owner, maker, |org| org == hold.org)
                .await?
                .is_empty()
            {
                return Err(Refusal::Held(hold.clone()).into());
            }
        }
        let made = made_with(&mut directory, &token, |_| true).await?;
        let closed = revoke_with(&mut directory, caller, &token, None, made, keep).await?;
        self.db().commit_narrowing(directory).await?;
        Ok(closed)
    }

    /// The same for anyone's token, in this org alone. One that reaches its owner's other orgs goes
    /// on working there.
    pub async fn revoke_org_token(
        &self,
        access: &OrgAccess,
        id: CredentialId,
        keep: Option<Keep>,
    ) -> Result<Vec<Made>, Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let (org, token) = (access.org(), pick(directory.org_tokens().await?, id)?);
        let made = made::in_org(&mut directory, org.id, &org.slug, Maker::Token(id)).await?;
        let closed =
            revoke_with(&mut directory, access.caller(), &token, Some(org.id), made, keep).await?;
        self.db().commit_narrowing(directory).await?;
        Ok(closed)
    }
}

async fn made_with(
    directory: &mut Directory,
    token: &Token,
    looked_at: impl Fn(OrgId) -> bool,
) -> Result<Vec<Made>, Fault> {
    let (maker, now) = (Maker::Token(token.id), directory.now().await?);
    let mut own = directory.tokens_of(token.owner).await?;
    own.retain(|own| own.makers.include(maker) && !own.has_expired(now));
    let of_orgs = made::in_orgs_of(directory, token.owner, maker, looked_at).await?;
    Ok(own.into_iter().map(Made::Token).chain(of_orgs).collect())
}

async fn revoke_with(
    directory: &mut Directory,
    caller: &Caller,
    token: &Token,
    within: Option<OrgId>,
    made: Vec<Made>,
    keep: Option<Keep>,
) -> Result<Vec<Made>, Fault> {
    let is_caller = |made: &Made| matches!(made, Made::Token(it) if it.id == caller.credential);
    let is_rotation = token.id == caller.credential || made.iter().any(is_caller);
    let keep = keep.unwrap_or(is_rotation.into());
    let (kept, closed): (Vec<_>, _) =
        made.into_iter().partition(|made| is_caller(made) || keep.keeps(made));

    let mut entry = audit_entry(caller.author(), "token.revoke", token);
    if !kept.is_empty() {
        // The entry may go to several orgs, and none is told the names of another's.
        entry = entry.and("kept", kept.len());
    }
    revoke(directory, token, within, &entry).await?;
    let reason = format!("It was made with the token \"{}\", which was revoked.", token.name);
    let closing = Closing { by: caller.author(), maker: Maker::Token(token.id), reason, within };
    closing.close(directory, &closed).await?;
    Ok(closed)
}
