//! How people sign in, and an organisation's rules on that.

use accounts::manage;
use async_graphql::{ID, SimpleObject};
use lists::Time;
use sign_in::sso;

use super::Member;

/// What an organisation asks of its members' logins, tokens and apps.
#[derive(SimpleObject)]
pub(crate) struct OrganizationRules {
    /// A login needs a second factor, or the organisation's own single sign-on.
    require_second_factor: bool,
    /// Everyone but its owners must go through its provider.
    require_sso: bool,
    /// How many days after its making a token stops reaching it. Null for no cap.
    token_days: Option<i32>,
    /// The `origin` of each app that may connect. Null allows any.
    allowed_apps: Option<Vec<String>>,
}

impl From<manage::OrgRules> for OrganizationRules {
    fn from(rules: manage::OrgRules) -> Self {
        Self {
            require_second_factor: rules.requires_second_factor,
            require_sso: rules.requires_sso,
            token_days: rules.token_days,
            allowed_apps: rules.allowed_apps,
        }
    }
}

/// An organisation's own single sign-on.
#[derive(SimpleObject)]
pub(crate) struct Sso {
    provider: Option<SsoProvider>,
    /// By name.
    domains: Vec<Domain>,
    /// The redirect URI to register with the provider.
    callback_url: String,
    /// Where its people start.
    sign_in_url: String,
}

/// An OpenID Connect provider.
#[derive(SimpleObject)]
struct SsoProvider {
    issuer: String,
    client_id: String,
    /// A first sign-in makes a member, without an invitation.
    joins: bool,
}

impl From<sso::SsoSettings> for Sso {
    fn from(
        sso::SsoSettings { provider, domains, callback_url, sign_in_url }: sso::SsoSettings,
    ) -> Self {
        let provider = provider.map(|it| SsoProvider {
            issuer: it.issuer,
            client_id: it.client_id,
            joins: it.joins,
        });
        Self {
            provider,
            domains: domains.into_iter().map(Domain::from).collect(),
            callback_url,
            sign_in_url,
        }
    }
}

/// The provider is believed only of addresses in a domain that is proved.
#[derive(SimpleObject)]
pub(crate) struct Domain {
    name: String,
    proved_at: Option<Time>,
    /// Where its TXT record goes.
    record_name: String,
    record_value: String,
}

impl From<sso::Domain> for Domain {
    fn from(sso::Domain { name, proved_at, record_name, record_value }: sso::Domain) -> Self {
        Self { name, proved_at, record_name, record_value }
    }
}

#[derive(SimpleObject)]
pub(crate) struct MemberSignIn {
    member: Member,
    has_second_factor: bool,
    /// They have been through the organisation's provider.
    uses_sso: bool,
    /// If set, their second factor does not count until the provider or `confirmMember` confirms them.
    doubted_at: Option<Time>,
    /// When a browser of theirs was last used.
    last_seen_at: Option<Time>,
}

impl From<manage::MemberSignIn> for MemberSignIn {
    fn from(
        manage::MemberSignIn { member, has_second_factor, uses_sso, doubted_at, last_seen_at }: manage::MemberSignIn,
    ) -> Self {
        Self { member: member.into(), has_second_factor, uses_sso, doubted_at, last_seen_at }
    }
}

/// They are added and removed on the board, in a browser.
#[derive(SimpleObject)]
pub(crate) struct SecondFactors {
    /// Their names.
    passkeys: Vec<String>,
    has_authenticator_app: bool,
    recovery_codes_left: i64,
}

impl From<sign_in::Factors> for SecondFactors {
    fn from(factors: sign_in::Factors) -> Self {
        let passkeys = factors.passkeys.into_iter().map(|it| it.name).collect();
        Self {
            passkeys,
            has_authenticator_app: factors.has_app,
            recovery_codes_left: factors.recovery_codes,
        }
    }
}

/// A browser that is signed in.
#[derive(SimpleObject)]
pub(crate) struct Login {
    id: ID,
    browser: String,
    /// The IP address that it signed in from.
    address: Option<String>,
    has_second_factor: bool,
    /// The slug of the organisation whose provider made it, which is all that it opens.
    org: Option<String>,
    created_at: Time,
    last_used_at: Option<Time>,
}

impl From<sign_in::LiveLogin> for Login {
    fn from(
        sign_in::LiveLogin { id, name, address, second_factor, org, created_at, last_used_at }: sign_in::LiveLogin,
    ) -> Self {
        Self {
            id: id.into(),
            browser: name,
            address,
            has_second_factor: second_factor,
            org,
            created_at,
            last_used_at,
        }
    }
}
