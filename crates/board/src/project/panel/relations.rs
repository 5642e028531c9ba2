//! The panel's subtasks, and its needs both ways.

use lists::{Detail, Item, Kind};
use maud::{Markup, html};

use crate::{
    look::{self, icon},
    project::{Page, row},
};

pub fn draw(page: &Page, detail: &Detail, may_edit: bool) -> Markup {
    let item = &detail.item;
    let may_add = may_edit && item.kind() == Kind::Task && item.is_open();
    let (done, open) = (item.derived.done_subtasks, item.derived.open_subtasks);
    let needs_url = page.item_url(item.key(), "/needs");
    let remove = |need: &Item| {
        html! {
            @if may_edit {
                form.end.remove method="post" action=(needs_url) {
                    button.icon-button name="remove" value=(need.key()) title="Remove"
                        aria-label={ "Stop needing " (need.key()) } { (icon("close")) }
                }
            }
        }
    };
    html! {
        @if may_add || !detail.subtasks.is_empty() {
            section #panel-subtasks {
                h3.heading {
                    "Subtasks" @if done + open > 0 { " " span.count { (done) "/" (done + open) } }
                }
                ul {
                    @for subtask in &detail.subtasks {
                        li.mention {
                            (row::tick_box(page, subtask)) span.key { (subtask.key()) }
                            (row::link(page, subtask, "clip"))
                        }
                    }
                }
                @if may_add {
                    form id={ "subtask-" (item.id.0) } .inline-form.adder method="post"
                        action=(page.url("/items")) {
                        (look::hidden(&[("parent", &item.key().to_string())]))
                        (icon("plus"))
                        input.input.bare name="title" required autocomplete="off" data-rapid
                            aria-label="Add a subtask" placeholder="Add a subtask…";
                    }
                }
            }
        }
        @if may_add || !detail.needs.is_empty() {
            section #panel-needs {
                h3.heading { "Needs" }
                ul { @for need in &detail.needs { (row::mention(page, need, remove(need))) } }
                @if may_add {
                    .inline-form.adder {
                        (icon("plus"))
                        button.input.bare.picked.faint type="button" data-pick="need"
                            aria-haspopup="dialog" { "Add a need…" }
                    }
                }
            }
        }
        @if !detail.needed_by.is_empty() {
            section #panel-needed-by {
                h3.heading { "Needed by" }
                ul { @for other in &detail.needed_by { (row::mention(page, other, html! {})) } }
            }
        }
    }
}
