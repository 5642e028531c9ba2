//! The commands for a terminal. An agent can run them too, so they act as a script, not a person.

mod wording;

use anyhow::{Result, ensure};
use reqwest::{Method, RequestBuilder};
use serde::Serialize;
use serde_json::{Map, Value, json};

use self::wording::{in_full, line, page};
use crate::client::Client;
use crate::link::Link;
use crate::output::print;
use crate::{browser, home};

#[derive(clap::Args)]
pub struct Format {
    /// Print the server's JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct List {
    /// Show this item in full
    #[arg(conflicts_with = "Filter")]
    key: Option<String>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args, Serialize)]
struct Filter {
    /// task, request, question, or a list's name
    #[arg(long)]
    kind: Option<String>,
    #[arg(long, value_parser = ["open", "ready", "waiting", "claimed", "mine", "review", "done", "deleted", "all"])]
    status: Option<String>,
    #[arg(long)]
    section: Option<String>,
    /// Words in the title, notes or fields
    #[arg(long)]
    find: Option<String>,
    #[arg(long)]
    limit: Option<u32>,
    /// Go on from where an earlier list stopped
    #[arg(long)]
    from: Option<String>,
}

impl List {
    pub async fn run(self) -> Result<()> {
        let (link, client) = linked()?;
        if let Some(key) = &self.key {
            let request = in_session(client.request(Method::GET, &link.api(&item_path(key)?)));
            return self.format.show(&client.json(request).await?, in_full);
        }
        let request = client.request(Method::GET, &link.api("items")).query(&self.filter);
        self.format.show(&client.json(request).await?, page)
    }
}

#[derive(clap::Args)]
pub struct Add {
    #[arg(required = true)]
    title: Vec<String>,
    /// task, request, question, or a list's name
    #[arg(long)]
    kind: Option<String>,
    #[arg(long)]
    section: Option<String>,
    /// Its first note, in Markdown
    #[arg(long)]
    body: Option<String>,
    #[arg(long)]
    parent: Option<String>,
    /// The keys of the items that it waits on
    #[arg(long, value_delimiter = ',')]
    needs: Vec<String>,
    /// Such as prio:high. Give it once for each field
    #[arg(long = "field", value_name = "NAME:VALUE", value_parser = field)]
    fields: Vec<(String, String)>,
    /// An option of a question. Give it once for each
    #[arg(long = "option")]
    options: Vec<String>,
    /// The option that you recommend
    #[arg(long)]
    recommended: Option<String>,
    #[command(flatten)]
    format: Format,
}

fn field(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once([':', '=']).ok_or("give a name and a value, as in prio:high")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Add {
    pub async fn run(self) -> Result<()> {
        let fields: Map<_, _> =
            self.fields.into_iter().map(|(name, value)| (name, value.into())).collect();
        let item = json!({
            "title": self.title.join(" "), "kind": self.kind, "section": self.section, "body": self.body,
            "parent": self.parent, "needs": self.needs, "fields": fields, "options": self.options,
            "recommended": self.recommended,
        });
        self.format.show(&post("items", &item).await?, line)
    }
}

#[derive(clap::Args)]
pub struct Tick {
    key: String,
    /// What was done
    #[arg(long)]
    note: Option<String>,
    /// Open it again
    #[arg(long)]
    undo: bool,
    /// Even if an agent holds it, or it has open subtasks
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

impl Tick {
    pub async fn run(self) -> Result<()> {
        let tick = json!({"note": self.note, "done": !self.undo, "force": self.force});
        self.format.show(&post(&format!("{}/tick", item_path(&self.key)?), &tick).await?, line)
    }
}

#[derive(clap::Args)]
pub struct Answer {
    key: String,
    /// An option's number or label, or free words
    #[arg(required = true)]
    answer: Vec<String>,
    #[command(flatten)]
    format: Format,
}

impl Answer {
    pub async fn run(self) -> Result<()> {
        let answer = json!({"answer": self.answer.join(" ")});
        self.format.show(&post(&format!("{}/answer", item_path(&self.key)?), &answer).await?, line)
    }
}

#[derive(clap::Args)]
pub struct Open {
    /// Open this item
    key: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Open {
    pub fn run(self) -> Result<()> {
        let mut address = Link::here()?.board();
        if let Some(key) = &self.key {
            address = format!("{address}/{}", item_path(key)?);
        }
        browser::open(&address);
        self.format.show(&json!({"url": address}), |_| address.clone())
    }
}

pub fn linked() -> Result<(Link, Client)> {
    let link = Link::here()?;
    let client = Client::new(&link.settings.server)?;
    Ok((link, client))
}

async fn post(route: &str, body: &Value) -> Result<Value> {
    let (link, client) = linked()?;
    let request =
        client.request(Method::POST, &link.api(route)).header("Idempotency-Key", home::random_id());
    Ok(client.json(in_session(request).json(body)).await?)
}

/// Inside a run, these commands act as the session that holds its task.
fn in_session(request: RequestBuilder) -> RequestBuilder {
    crate::run::current().into_iter().fold(request, |it, run| it.header("Crewlist-Session", run))
}

fn item_path(key: &str) -> Result<String> {
    let plain =
        !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-@".contains(c));
    ensure!(plain, "{key:?} is not a key; a key looks like B-7m2d");
    Ok(format!("items/{key}"))
}

impl Format {
    pub fn show(&self, answer: &Value, words: impl Fn(&Value) -> String) -> Result<()> {
        if self.json { print(format_args!("{answer:#}")) } else { print(words(answer)) }
    }
}
