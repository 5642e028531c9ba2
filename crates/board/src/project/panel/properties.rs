//! The panel's table of an item's status, claim, place and fields, each changed where it stands.

use accounts::Access;
use lists::{Item, KNOWN_FIELDS, Kind, KnownField, Values};
use maud::{Markup, html};

use crate::{
    look::{self, icon},
    project::{Page, agents::free_button, row::Standing, selection},
    web::encode,
};

pub fn draw(page: &Page, item: &Item, sections: &[String], may_edit: bool) -> Markup {
    let form = |name: &str, verb: &str, controls: Markup| {
        let (id, action) = (format!("{name}-{}", item.id.0), page.item_url(item.key(), verb));
        html! {
            form id=(id) .stack.tight method="post" action=(action) data-autosave {
                fieldset disabled[!may_edit] { (controls) }
            }
        }
    };
    let value_of = |name: &str| item.fields.get(name).map_or("", String::as_str);
    let field = |name: &str, label: &str, placeholder: &str| {
        let controls = html! {
            (look::hidden(&[("name", name), ("was", value_of(name))]))
            input.input.bare name="value" value=(value_of(name)) aria-label=(label)
                placeholder=(placeholder) autocomplete="off";
        };
        html! {
            dt.clip { (label) }
            dd {
                (form(&format!("field-{}", encode(name)), "/field", controls))
                @if value_of(name).contains("://") { p.prose.clip { (look::linked(value_of(name))) } }
            }
        }
    };
    let select = |name: &str, label: &str, options: Markup| {
        html! { select.input.bare name=(name) aria-label=(label) { (options) } }
    };
    let anyone = if item.kind() == Kind::Task { "Anyone" } else { "Whoever the asker works for" };
    let scale = |field: &KnownField| {
        let value = value_of(field.name);
        let chosen = field.step_of(value).map_or(value, |at| field.steps()[at]);
        let mut steps: Vec<(&str, _)> = look::step_labels(field).collect();
        steps.extend(field.step_of(value).is_none().then(|| (value, value.to_owned())));
        let options =
            look::options(steps.iter().map(|(step, label)| (*step, label.as_str())), chosen);
        let controls = html! {
            (look::hidden(&[("name", field.name)]))
            (select("value", field.label, options))
        };
        form(field.name, "/field", controls)
    };
    let picked = |field: &KnownField, unset: &str| {
        let name = item.fields.get(field.name);
        let day =
            name.and_then(|it| lists::iso_day(it)).filter(|_| matches!(field.values, Values::Day));
        let shown = day.map(lists::day_in_words).or(name.cloned()).unwrap_or(unset.into());
        html! {
            button.input.bare.picked.faint[name.is_none()] type="button" data-pick=(field.name)
                aria-haspopup="dialog" aria-label={ (field.label) ": " (shown) } disabled[!may_edit] {
                (shown)
            }
        }
    };
    // A year that is half typed is below `min`, and so is not sent.
    let calendar = |field: &KnownField| {
        let value = value_of(field.name);
        let controls = html! {
            (look::hidden(&[("name", field.name), ("was", value)]))
            input.calendar type="date" name="value" value=[lists::iso_day(value)] min="1900-01-01" max="2999-12-31"
                aria-label={ (field.label) ", from a calendar" } title="Choose from a calendar";
        };
        form(&format!("calendar-{}", field.name), "/field", controls)
    };
    let section = item.section.as_deref().unwrap_or_default();
    let unlisted = item.section.iter().filter(|name| !sections.contains(name));
    let names = sections.iter().chain(unlisted).map(|name| (name.as_str(), name.as_str()));
    let standing = Standing::of(item);
    html! {
        dl #panel-properties .properties data-subject=[may_edit.then(|| item.key_at())]
            data-state=(selection::state(item)) {
            @if let Some(to) = &item.moved_to {
                dt { "Moved to" }
                dd { .line { a.link href=(addresses::item_page(&to.project, to.key)) { (to.project) " " (to.key) } } }
            } @else {
                dt { "Status" }
                dd { .mention { (standing.mark()) (standing.label) } }
            }
            @if let Some(claim) = &item.claim {
                dt { "Claimed by" }
                dd {
                    .line {
                        (look::face(&claim.holder.name, "square"))
                        span.clip {
                            (claim.holder.name) " " span.faint { (look::ago(claim.since)) }
                        }
                        (free_button(page, item))
                    }
                }
                @if let Some(branch) = &claim.holder.branch {
                    dt { "Branch" }
                    dd { .line { (icon("branch")) span.clip { (branch) } } }
                }
            }
            @for field in KNOWN_FIELDS {
                dt { (field.label) }
                dd {
                    @match field.values {
                        Values::Scale { .. } => (scale(field)),
                        Values::Assignee => (picked(field, anyone)),
                        Values::Day => .line { (picked(field, field.unset)) @if may_edit { (calendar(field)) } },
                        Values::Rhythm => (picked(field, field.unset)),
                    }
                }
            }
            dt { "List" }
            dd {
                (form("list", "/move", select("list", "List", page.list_options(Some(item.list)))))
            }
            @if !sections.is_empty() {
                dt { "Section" }
                dd {
                    @let options = look::options([("", "None")].into_iter().chain(names), section);
                    (form("section", "/move", select("section", "Section", options)))
                }
            }
            @for name in item.fields.keys().filter(|name| KnownField::named(name).is_none()) {
                (field(name, &look::sentence_case(name), "Leave empty to remove"))
            }
        }
        @if may_edit {
            details #panel-new-field .fold {
                summary.button.quiet { (icon("plus")) "Add a field" }
                form id={ "new-field-" (item.id.0) } .inline-form method="post"
                    action=(page.item_url(item.key(), "/field")) {
                    (look::hidden(&[("was", "")]))
                    input.input name="name" required autocomplete="off" data-first
                        aria-label="Field’s name" placeholder="Name";
                    input.input name="value" required autocomplete="off" aria-label="Field’s value"
                        placeholder="Value";
                    button.button { "Add" }
                }
            }
        }
    }
}

/// The way to the org's other projects that the person may change.
pub fn moving(page: &Page, item: &Item, projects: &[Access]) -> Markup {
    let here = page.access.project();
    let open = projects.iter().filter(|access| access.read_only().is_none()).map(Access::project);
    let others = Vec::from_iter(open.filter(|other| other.org == here.org && other.id != here.id));
    html! {
        @if !others.is_empty() {
            details #panel-transfer .fold {
                summary.button.quiet { (icon("folder")) "Move to another project" }
                form id={ "transfer-" (item.id.0) } .inline-form method="post"
                    action=(page.item_url(item.key(), "/transfer")) {
                    select.input name="project" aria-label="Project" data-first {
                        @for project in others { option value=(project.path()) { (project.name) } }
                    }
                    button.button { "Move" }
                }
            }
        }
    }
}
