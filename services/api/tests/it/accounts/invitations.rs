use std::time::Duration;

use accounts::{NewInvitation, OrgRole, ProjectRole};
use lists::ReadOnly;
use testkit::{Mailbox, World};

use super::{caller, code_in, newcomer, refusal, signed_in};

fn to(email: &str) -> NewInvitation<'_> {
    NewInvitation { org: "acme", email, role: OrgRole::Member, projects: &[] }
}

#[tokio::test]
async fn only_the_mailed_link_verifies_and_either_spends_both() {
    let mut mailbox = Mailbox::start().await;
    let world = World::with().flags(mailbox.flags()).start().await;
    let (accounts, sam) = (world.accounts(), signed_in(&world, &world.cast.sam).await);
    let projects = [("ledger".to_owned(), ProjectRole::Viewer)];
    for (email, by_mail) in [("ines@new.test", true), ("omar@new.test", false)] {
        let invited = accounts
            .invite(&sam, NewInvitation { projects: &projects, ..to(email) })
            .await
            .unwrap();
        let letter = mailbox.letter().await;
        let (mailed, copied) = (code_in(letter.link()), code_in(invited.link.expose()));
        let (used, unused) = if by_mail { (mailed, copied) } else { (copied, mailed) };

        let login = world.sign_in().sign_up_invited(newcomer(""), used, None).await.unwrap();
        let invitee = caller(&world, &login).await.unwrap();
        assert_eq!((invitee.email.as_deref(), invitee.email_verified), (Some(email), by_mail));
        let [access] = &accounts.projects(&invitee).await.unwrap()[..] else { panic!("not one") };
        assert_eq!(
            (access.project(), access.read_only()),
            (&world.cast.ledger, Some(ReadOnly::Viewer))
        );
        assert!(accounts.read_invitation(unused).await.unwrap().is_none());
    }
}

#[tokio::test]
async fn an_invitation_takes_effect_when_its_addressee_accepts_in_time() {
    let world = World::new().await;
    let (accounts, cast) = (world.accounts(), &world.cast);
    let (dana, noor) = (signed_in(&world, &cast.dana).await, signed_in(&world, &cast.noor).await);
    let invite = async || accounts.invite(&dana, to(cast.noor.email)).await.unwrap().link;
    let expired = invite().await;
    world.advance(Duration::from_secs(7 * 24 * 3600)).await;
    assert_eq!(
        refusal(accounts.accept_invitation(&noor, code_in(expired.expose())).await),
        "dead_link"
    );
    let (replaced, link) = (invite().await, invite().await);
    assert_eq!(
        refusal(accounts.accept_invitation(&noor, code_in(replaced.expose())).await),
        "dead_link"
    );

    let code = code_in(link.expose());
    assert_eq!(refusal(accounts.accept_invitation(&dana, code).await), "forbidden");
    assert_eq!(
        refusal(world.sign_in().sign_up_invited(newcomer(""), code, None).await),
        "name_taken"
    );
    assert_eq!(accounts.memberships(&noor).await.unwrap().len(), 1);
    accounts.accept_invitation(&noor, code).await.unwrap();
    assert_eq!(accounts.memberships(&noor).await.unwrap().len(), 2);
}

#[tokio::test]
async fn inviting_takes_an_admin_with_an_admin_credential() {
    let world = World::new().await;
    let (accounts, cast, email) = (world.accounts(), &world.cast, "ines@new.test");
    let vault = [("vault".to_owned(), ProjectRole::Editor)];
    for (token, invitation, code) in [
        (&cast.noor.admin_token, to(email), "not_found"),
        (&cast.kim.admin_token, to(email), "forbidden"),
        (&cast.dana.token, to(email), "forbidden"),
        (&cast.sam.admin_token, NewInvitation { role: OrgRole::Owner, ..to(email) }, "forbidden"),
        (&cast.sam.admin_token, NewInvitation { projects: &vault, ..to(email) }, "not_found"),
        (&cast.sam.admin_token, to(cast.kim.email), "name_taken"),
        (&cast.sam.admin_token, to("ines"), "invalid"),
    ] {
        let (inviter, _) = accounts.authenticate(token, None, None).await.unwrap().unwrap();
        assert_eq!(refusal(accounts.invite(&inviter, invitation).await), code);
    }
}
