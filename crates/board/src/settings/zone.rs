//! A person's time zone: their browser's, unless they choose one.

use accounts::Caller;
use lists::{Zone, text::excerpt};
use maud::Markup;

use super::form;
use crate::{
    look::{self, Field},
    web::{Done, PageError, Reply, Sent, SignedIn},
};

pub fn section(caller: &Caller) -> Markup {
    let (mut names, current) = (Zone::names(), caller.zone.name());
    let (chosen, following) = match caller.zone_chosen {
        true => (current, "Follow my browser".to_owned()),
        false => ("", format!("Follow my browser ({})", spoken(current))),
    };
    if !names.iter().any(|name| name == current) {
        names.push(current.to_owned());
    }
    let named = names.iter().map(|name| (name.as_str(), spoken(name)));
    let choices = look::options([("", following)].into_iter().chain(named), chosen);
    let field = Field::new("time-zone", "zone", "Show days and times in").select(choices);
    let form = form("time-zone", "/settings/time-zone", field, "Set time zone");
    super::section("zone", "Time zone", "", form)
}

fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

pub async fn choose(visit: SignedIn, sent: Sent) -> Done {
    let zone = sent.get("zone").map(named).transpose()?;
    visit.accounts().choose_zone(&visit.caller, zone.as_ref()).await?;
    Ok(Reply::say("Saved"))
}

/// For the board's script, which tells the browser's zone.
pub async fn learn(visit: SignedIn, sent: Sent) -> Done {
    visit.accounts().learn_zone(&visit.caller, &named(sent.text("zone"))?).await?;
    Ok(Reply::done())
}

fn named(name: &str) -> Result<Zone, PageError> {
    Zone::named(name).ok_or_else(|| {
        let name = excerpt(name);
        PageError::invalid(format!("There is no time zone “{name}”. Choose one from the list."))
            .at("zone")
    })
}
