//! Rules: the standing instructions, and which finished work frees what needs it.

use lists::{Change, Gate, Instructions, limits, text};
use maud::{Markup, html};

use super::Page;
use crate::{
    look::{self, Field, Sheet, section},
    web::{AtField, Done, Drawn, InProject, PageError, Reply, Sent},
};

pub async fn show(page: Page) -> Drawn {
    let policy = page.work.policy(&page.access).await?;
    let content = html! {
        (section(
            "instructions",
            "Standing instructions",
            "Each session is told these once, as a person’s words, and hears of any change.",
            instructions(&page, policy.instructions.as_ref()),
        ))
        (section(
            "criteria",
            "Done when",
            "These hold for every task. List them in the standing instructions, under a line “Done when:”.",
            criteria(policy.instructions.as_ref()),
        ))
        (section(
            "gate",
            "Gate",
            "Work that the gate holds frees nothing that needs it, until a person says that it \
             looks good.",
            gate(&page, policy.gate),
        ))
    };
    page.draw(Sheet::column("Rules", content)).await
}

fn instructions(page: &Page, stored: Option<&Instructions>) -> Markup {
    let text = stored.map_or("", |stored| &stored.text);
    html! {
        form #instructions-form .card.padded.stack method="post"
            action=(page.url("/rules/instructions")) {
            (look::hidden(&[("was", text)]))
            textarea.input name="text" dir="auto" aria-label="Standing instructions"
                readonly[!page.may_edit()]
                placeholder="Never push to main. Ask before adding a dependency." {
                (text)
            }
            .line {
                p.hint.grow {
                    "At most " (limits::INSTRUCTIONS.most) " characters in "
                    (limits::INSTRUCTION_LINES.most) " lines."
                    @if let Some(stored) = stored {
                        " Changed by " (stored.by.name) " " (look::ago(stored.at)) "."
                    }
                }
                @if page.may_edit() { button.button.primary { "Save" } }
            }
        }
    }
}

fn criteria(stored: Option<&Instructions>) -> Markup {
    let all = lists::criteria::read(stored.map_or("", |stored| &stored.text));
    html! {
        @if all.is_empty() {
            (look::snippet("the example", "Done when:\n- `cargo test` passes\n- CI is green"))
        } @else {
            ul.card.entries { @for criterion in &all { li dir="auto" { (criterion.text) } } }
        }
    }
}

fn gate(page: &Page, now: Gate) -> Markup {
    let label = |gate| match gate {
        Gate::Off => "Nothing: every tick frees what needs it",
        Gate::Failed => "Work on which a check failed",
        Gate::Unreviewed => "All work that nobody has reviewed",
    };
    let options = look::options(Gate::ALL.map(|gate| (gate.word(), label(gate))), now.word());
    html! {
        form #gate-form .card.padded.stack method="post" action=(page.url("/rules/gate")) {
            fieldset disabled[!page.may_edit()] {
                (Field::new("gate-form", "gate", "The gate holds").select(options))
            }
            @if page.may_edit() { .line { button.button.end { "Set the gate" } } }
        }
    }
}

pub async fn set_instructions(visit: InProject, sent: Sent) -> Done {
    let Some(wanted) = sent.sent("text").map(text::lines) else {
        return Err(PageError::invalid("The text is missing. Send the form again.").at("text"));
    };
    let stored = visit.work.policy(&visit.access).await?.instructions;
    let now = stored.map(|stored| stored.text).unwrap_or_default();
    if sent.sent("was").is_some_and(|was| text::lines(was) != now) && wanted != now {
        let message = "These were changed while you typed. Save again to replace this with yours:";
        return Err(PageError::collision_saying(message, &now).at("text"));
    }
    visit.act(Change::Instructions { text: wanted }).await.at("text")?;
    Ok(Reply::say("Saved"))
}

pub async fn set_gate(visit: InProject, sent: Sent) -> Done {
    let gate: Gate = sent.required("gate")?;
    visit.work.set_gate(&visit.access, gate).await??;
    Ok(Reply::say(format!("From now on, {}", gate.meaning())))
}
