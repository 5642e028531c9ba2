//! Accounts and credentials, through the operations that the pages call.

mod credentials;
mod invitations;
mod jobs;
mod logins;
mod mail;
pub mod provider;
mod recovery;
mod reset;
mod sign_up;
mod sso;

use std::fmt::Debug;

use accounts::{Caller, Error};
use sign_in::{Login, NewAccount};
use testkit::{Member, World};

const PASSWORD: &str = "another long password";

fn newcomer(email: &str) -> NewAccount<'_> {
    NewAccount { name: "Ines", email, password: PASSWORD }
}

fn code_in(link: &str) -> &str {
    link.split_once("?code=").unwrap().1
}

#[track_caller]
fn refusal<T: Debug>(result: Result<T, Error>) -> &'static str {
    match result {
        Err(Error::Refused(refusal)) => refusal.code(),
        other => panic!("not refused: {other:?}"),
    }
}

async fn caller(world: &World, login: &Login) -> Option<Caller> {
    let found =
        world.accounts().authenticate_login(login.cookie.expose(), None, None).await.unwrap();
    found.map(|(caller, _)| caller)
}

async fn signed_in(world: &World, member: &Member) -> Caller {
    let login = world.login(member).await;
    caller(world, &login).await.unwrap()
}
