//! The cookie that holds a login.

use accounts::{Accounts, LOGIN_LIFE, Secret};
use axum::http::{HeaderMap, HeaderName, header::SET_COOKIE};
use axum_extra::extract::CookieJar;

fn is_secure(accounts: &Accounts) -> bool {
    accounts.public_url().starts_with("https:")
}

pub fn read(accounts: &Accounts, headers: &HeaderMap) -> Option<Secret> {
    let jar = CookieJar::from_headers(headers);
    jar.get(accounts.login_cookie()).map(|cookie| cookie.value().to_owned().into())
}

pub fn start(accounts: &Accounts, login: &Secret) -> [(HeaderName, String); 1] {
    set(accounts, login.expose(), LOGIN_LIFE.as_secs())
}

pub fn end(accounts: &Accounts) -> [(HeaderName, String); 1] {
    set(accounts, "", 0)
}

fn set(accounts: &Accounts, value: &str, seconds: u64) -> [(HeaderName, String); 1] {
    let (name, secure) =
        (accounts.login_cookie(), if is_secure(accounts) { "; Secure" } else { "" });
    let rules = format!("Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    [(SET_COOKIE, format!("{name}={value}; {rules}"))]
}
