//! What the picker offers for a property, given what has been typed into it.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use lists::{
    Assignee, Filter, Item, KNOWN_FIELDS, Key, Kind, KnownField, Letter, Now, Outcome, Query,
    Repeat, SOMEDAY, Values,
    text::{self, fold},
};
use maud::{Markup, Render, html};

use super::{row::Standing, search};
use crate::{
    look::{self, icon},
    web::{Drawn, InProject, PageError, encode},
};

/// The properties that have a picker of their own, each with its name.
fn properties() -> impl Iterator<Item = (&'static str, &'static str)> {
    KNOWN_FIELDS
        .iter()
        .map(|it| (it.name, it.label))
        .chain([("section", "Section"), ("list", "List")])
}

struct Choice {
    label: String,
    mark: Markup,
    /// What choosing it posts.
    post: Option<String>,
    /// Or the query of the picker that it leads on to.
    next: Option<String>,
    /// The key that chooses it at once.
    digit: Option<usize>,
}

impl Choice {
    fn new(label: impl Into<String>, post: String) -> Self {
        Self { label: label.into(), mark: html! {}, post: Some(post), next: None, digit: None }
    }

    fn field(label: impl Into<String>, name: &str, value: &str) -> Self {
        Self::new(label, format!("name={}&value={}", encode(name), encode(value)))
    }

    fn leading(label: impl Into<String>, next: String) -> Self {
        Self { post: None, next: Some(next), ..Self::new(label, String::new()) }
    }

    fn marked(self, mark: Markup) -> Self {
        Self { mark, ..self }
    }
}

impl Render for Choice {
    fn render(&self) -> Markup {
        html! {
            li.menu-item role="option" data-post=[&self.post] data-next=[&self.next]
                data-digit=[self.digit] {
                (self.mark) span.grow.clip { (self.label) }
                @if let Some(digit) = self.digit { kbd.wide-only aria-hidden="true" { (digit) } }
            }
        }
    }
}

/// `of` names the property, and `list` the list of the items that it is to be set on.
pub async fn options(visit: InProject) -> Drawn {
    let typed = text::one_line(visit.here.text("find"));
    let list = visit.here.parsed("list")?.unwrap_or(Letter::BACKLOG);
    let (heading, choices) = match visit.here.get("of").unwrap_or("prio") {
        "section" => ("Section".into(), sections(&visit, list, &typed).await?),
        "list" => ("List".into(), all_lists(&visit, &typed).await?),
        "need" => ("Wait on".into(), needs(&visit, &typed).await?),
        "field" => ("Field".into(), field_names(&visit, list, &typed).await?),
        "value" => {
            let name = text::field_name(visit.here.text("name"))?;
            (look::sentence_case(&name), values(&visit, list, &name, &typed).await?)
        }
        name => {
            let field = KnownField::named(name).ok_or_else(PageError::not_found)?;
            let choices = match field.values {
                Values::Scale { .. } => steps(field, &typed),
                Values::Assignee => assignees(&visit, list, &typed).await?,
                Values::Day => days(field, &visit.caller.now(), &typed),
                Values::Rhythm => rhythms(field, &visit.caller.now(), &typed),
            };
            (field.label.into(), choices)
        }
    };
    Ok(html! { ul data-heading=(heading) { @for choice in choices { (choice) } } })
}

/// Those with the typed text in their label: the very label first, then those that start with it.
fn narrowed(choices: impl IntoIterator<Item = Choice>, typed: &str) -> Vec<Choice> {
    let typed = fold(typed);
    let mut choices = Vec::from_iter(choices);
    choices.retain(|choice| fold(&choice.label).contains(&typed));
    choices.sort_by_cached_key(|choice| {
        let label = fold(&choice.label);
        (label != typed, !label.starts_with(&typed))
    });
    choices
}

fn is_new(typed: &str, choices: &[Choice]) -> bool {
    !typed.is_empty() && choices.iter().all(|choice| fold(&choice.label) != fold(typed))
}

fn steps(field: &KnownField, typed: &str) -> Vec<Choice> {
    let choice = |(digit, (value, label))| Choice {
        digit: Some(digit),
        ..Choice::field(label, field.name, value)
    };
    narrowed((1..).zip(look::step_labels(field)).map(choice), typed)
}

/// Only what is understood is offered, with the day that it was taken for.
fn days(field: &KnownField, now: &Now, typed: &str) -> Vec<Choice> {
    let on = |words: &str| {
        let day = now.day_ahead(words)?;
        let label = format!("{} · {}", look::sentence_case(words), lists::day_in_words(day));
        Some(Choice::field(label, field.name, &day.to_string()).marked(icon("calendar")))
    };
    let weekdays =
        (2..7).map(|days| (now.today() + TimeDelta::days(days)).format("%A").to_string());
    let later = ["next week", "in 2 weeks", "end of month", "next month"].map(String::from);
    let usual = ["today", "tomorrow"].map(String::from).into_iter().chain(weekdays).chain(later);
    let someday = Choice::field("Someday: park it", field.name, SOMEDAY).marked(icon("waiting"));
    let others = (field.name == "start").then_some(someday).into_iter().chain([unset(field)]);
    match on(typed) {
        Some(understood) => vec![understood],
        None => narrowed(usual.filter_map(|words| on(&words)).chain(others), typed),
    }
}

fn rhythms(field: &KnownField, now: &Now, typed: &str) -> Vec<Choice> {
    let weekday = now.today().format("every %A").to_string();
    let usual = [
        "every day",
        "every weekday",
        &weekday,
        "every week",
        "every 2 weeks",
        "every month",
        "every year",
    ];
    let every = |words: &str| {
        Choice::field(look::sentence_case(words), field.name, words).marked(icon("undo"))
    };
    match Repeat::read(typed, now.today()) {
        Some(_) => vec![every(typed)],
        None => narrowed(usual.map(every).into_iter().chain([unset(field)]), typed),
    }
}

fn unset(field: &KnownField) -> Choice {
    Choice::field(field.unset, field.name, "").marked(icon("close"))
}

/// Nothing here takes free text, so a slip of the finger can't give an item to nobody.
async fn assignees(visit: &InProject, list: Letter, typed: &str) -> Result<Vec<Choice>, PageError> {
    let (mut members, mut agents) = visit.work.assignees(&visit.access, list.kind()).await?;
    members.sort_by_key(|member| member.id != visit.caller.person.id);
    let mut unset = "Anyone";
    if list.kind() != Kind::Task {
        (agents, unset) = (Vec::new(), "Whoever the asker works for");
    } else if !typed.is_empty() {
        agents.extend(Assignee::KNOWN_AGENTS.map(String::from));
    }
    let people = members.iter().map(|member| (&member.name, ""));
    let mut seen = BTreeSet::new();
    let names = people.chain(agents.iter().map(|name| (name, "square")));
    let choices = names
        .filter(|(name, _)| seen.insert(fold(name)))
        .map(|(name, shape)| Choice::field(name, "for", name).marked(look::face(name, shape)));
    Ok(narrowed(choices.chain([Choice::field(unset, "for", "").marked(icon("close"))]), typed))
}

async fn sections(visit: &InProject, list: Letter, typed: &str) -> Result<Vec<Choice>, PageError> {
    let to = |label: &str, name: &str| Choice::new(label, format!("section={}", encode(name)));
    let names = visit.work.sections(&visit.access, list).await?;
    let known = names.iter().map(|name| to(name, name));
    let mut choices = narrowed(known.chain([to("No section", "")]), typed);
    if is_new(typed, &choices) {
        choices.push(to(&format!("New section “{typed}”"), typed).marked(icon("plus")));
    }
    Ok(choices)
}

async fn all_lists(visit: &InProject, typed: &str) -> Result<Vec<Choice>, PageError> {
    let Outcome::Lists(lists) = visit.act(Query::Lists).await? else { return Ok(Vec::new()) };
    let choices = lists.iter().map(|list| {
        let choice = Choice::new(look::sentence_case(&list.name), format!("list={}", list.letter));
        choice.marked(icon(super::row::list_symbol(list.letter)))
    });
    Ok(narrowed(choices, typed))
}

async fn needs(visit: &InProject, typed: &str) -> Result<Vec<Choice>, PageError> {
    let item = visit.item(visit.here.required::<Key>("key")?).await?;
    let mut offered = match typed {
        "" => open_items(visit, None).await?,
        _ => search::matching(visit, typed).await?,
    };
    offered.retain(|it| it.id != item.id && item.needs.iter().all(|need| need.id != it.id));
    let choice = |need: &Item| {
        let mark = html! { (Standing::of(need).mark()) span.key { (need.key()) } };
        Choice::new(&need.title, format!("need={}", need.key())).marked(mark)
    };
    Ok(offered.iter().map(choice).collect())
}

/// A page of open items, to draw suggestions from. Typing reaches whatever these lack.
async fn open_items(visit: &InProject, list: Option<Letter>) -> Result<Vec<Item>, PageError> {
    let kind = list.map(|list| list.to_string());
    let filter = Filter { kind, status: Some(lists::Status::Open), ..Filter::default() };
    Ok(super::listing::find(visit, filter, lists::Page::default()).await?.items)
}

async fn field_names(
    visit: &InProject,
    list: Letter,
    typed: &str,
) -> Result<Vec<Choice>, PageError> {
    let items = open_items(visit, Some(list)).await?;
    let mut names: BTreeSet<_> = items.iter().flat_map(|item| item.fields.keys()).collect();
    names.retain(|name| !has_own(name));
    let ask = |label, name: &str| Choice::leading(label, format!("of=value&name={}", encode(name)));
    let own = properties().map(|(of, label)| Choice::leading(label, format!("of={of}")));
    let known = names.into_iter().map(|name| ask(look::sentence_case(name), name));
    let mut choices = narrowed(known.chain(own), typed);
    // A field called status would look like the item's state, and be none.
    if is_new(typed, &choices) && !has_own(&fold(typed)) && fold(typed) != "status" {
        let name = text::field_name(typed)?;
        choices.push(ask(format!("New field “{name}”"), &name).marked(icon("plus")));
    }
    Ok(choices)
}

async fn values(
    visit: &InProject,
    list: Letter,
    name: &str,
    typed: &str,
) -> Result<Vec<Choice>, PageError> {
    let items = open_items(visit, Some(list)).await?;
    let used: BTreeSet<_> = items.iter().filter_map(|item| item.fields.get(name)).collect();
    let known = used.into_iter().map(|value| Choice::field(value, name, value));
    let mut choices = narrowed(known, typed);
    if typed.is_empty() {
        choices.push(Choice::field("Remove this field", name, "").marked(icon("close")));
    } else if is_new(typed, &choices) {
        // A value is free text, so Enter takes it as typed: 1 is not the start of 10.
        choices.insert(0, Choice::field(typed, name, typed).marked(icon("plus")));
    }
    Ok(choices)
}

/// Whether the property has a picker of its own.
pub fn has_own(name: &str) -> bool {
    properties().any(|(of, _)| of == name)
}
