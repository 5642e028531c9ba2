//! The board's cookies: a login, one that is under way, and where to go once signed in.

use std::time::Duration;

use accounts::{Accounts, Secret};
use axum::http::HeaderMap;
use axum_extra::extract::cookie::{self, CookieJar, SameSite};
use sign_in::{LOGIN_LIFE, sso::FLOW_LIFE};

pub struct Cookie {
    name: &'static str,
    life: Duration,
    is_secure: bool,
}

impl Cookie {
    pub fn login(accounts: &Accounts) -> Self {
        Self { name: accounts.login_cookie(), life: LOGIN_LIFE, is_secure: is_secure(accounts) }
    }

    pub fn sso_flow(accounts: &Accounts) -> Self {
        let is_secure = is_secure(accounts);
        let name = if is_secure { "__Host-crewlist-trip" } else { "crewlist-trip" };
        Self { name, life: FLOW_LIFE, is_secure }
    }

    pub fn second_step(accounts: &Accounts) -> Self {
        let is_secure = is_secure(accounts);
        let name = if is_secure { "__Host-crewlist-step" } else { "crewlist-step" };
        Self { name, life: sign_in::SECOND_STEP_LIFE, is_secure }
    }

    /// Outlasts a reset link, so that a person who leaves the sign-in page for their mail still
    /// ends up where they were going.
    pub fn destination(accounts: &Accounts) -> Self {
        let is_secure = is_secure(accounts);
        let name = if is_secure { "__Host-crewlist-next" } else { "crewlist-next" };
        Self { name, life: Duration::from_secs(3 * 3600), is_secure }
    }

    pub fn read(&self, headers: &HeaderMap) -> Option<Secret> {
        let jar = CookieJar::from_headers(headers);
        jar.get(self.name).map(|cookie| cookie.value().to_owned().into())
    }

    pub fn set(&self, value: &Secret) -> CookieJar {
        self.jar(value.expose().to_owned(), self.life)
    }

    pub fn end(&self) -> CookieJar {
        self.jar(String::new(), Duration::ZERO)
    }

    fn jar(&self, value: String, life: Duration) -> CookieJar {
        let cookie = cookie::Cookie::build((self.name, value))
            .path("/")
            .max_age(life.try_into().unwrap_or_default())
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_secure);
        CookieJar::new().add(cookie)
    }
}

fn is_secure(accounts: &Accounts) -> bool {
    accounts.public_url().starts_with("https:")
}
