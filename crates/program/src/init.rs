//! `init`: links a repository to a project.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use toml_edit::value;

use crate::checkout::{Checkout, LINK_FILE};
use crate::client::Client;
use crate::client::credentials::default_server;
use crate::link::{self, Link, Settings};
use crate::output::print;
use crate::{home, toml_file};

const HEADING: &str =
    "# Links this repository to a Crewlist project. Commit it: it holds no secret.\n";

#[derive(clap::Args)]
pub struct Init {
    /// The project, as org/project. Left out, it is the one that .crewlist.toml names
    project: Option<String>,
    /// Start the project. Without a name, it is named after the repository
    #[arg(long)]
    new: bool,
    /// The server, if it is not the one that .crewlist.toml names or the last one signed in to
    #[arg(long)]
    server: Option<String>,
    /// Link it to another project than the one it has, in all its folders and worktrees
    #[arg(long)]
    relink: bool,
    /// Unlink this repository on this computer, and leave .crewlist.toml as it is
    #[arg(long, conflicts_with_all = ["project", "new", "server", "relink"])]
    remove: bool,
}

#[derive(Deserialize)]
struct Project {
    path: String,
    slug: String,
}

#[derive(Deserialize)]
struct Projects {
    projects: Vec<Project>,
}

impl Init {
    pub async fn run(self) -> Result<()> {
        let here = std::env::current_dir()?.canonicalize()?;
        let checkout = Checkout::around(&here).unwrap_or_else(|| Checkout::plain(&here));
        let root = checkout.root.display();
        if self.remove {
            return print(match Link::forget(&checkout) {
                true => format!("Unlinked {root}."),
                false => "This repository is not linked.".to_owned(),
            });
        }
        let file = Settings::read(&checkout.root)?;
        let accepted = Link::last_accepted(&checkout);
        let current = file.as_ref().or(accepted.as_ref());
        let server = match (&self.server, current) {
            (Some(address), _) => link::origin(address)?,
            (None, Some(current)) => current.server.clone(),
            (None, None) => {
                default_server()?.context("not signed in; run `crewlist login URL` first")?
            }
        };
        let kept = current.filter(|_| !self.relink);
        if let Some(kept) = kept {
            ensure!(!self.new && kept.server == server, already_linked(&checkout, &here, kept));
        }
        let client = Client::new(&server)?;
        let project = match self.new {
            true => start(&client, self.project.as_deref().unwrap_or(&checkout.name())).await?,
            false => choose(&client, self.project.or(current.map(|it| it.project.clone()))).await?,
        };
        if let Some(kept) = kept {
            let same = kept.project.eq_ignore_ascii_case(&project);
            ensure!(same, already_linked(&checkout, &here, kept));
        }

        let (checks, run) = file.clone().map(|file| (file.checks, file.run)).unwrap_or_default();
        let settings = Settings { server, project, checks, run };
        if file.as_ref() != Some(&settings) {
            write(&checkout, &settings)?;
            print(format!(
                "Wrote {LINK_FILE}. Commit it, so that others only need to run `crewlist init`."
            ))?;
        }
        Link::accept(&checkout, &settings)?;
        print(format!(
            "Linked {} to {} on {}.",
            checkout.name(),
            settings.project,
            settings.server
        ))?;
        if let Some(old) = accepted
            .filter(|old| (&old.server, &old.project) != (&settings.server, &settings.project))
        {
            print(format!("Until now it was linked to {} on {}.", old.project, old.server))?;
        }
        if here != checkout.root {
            print(format!("The link holds for all of {root}, not only this folder."))?;
        }
        if let Some(setup) = &settings.run.setup {
            print(format!("`crewlist run` sets up each worktree with: {setup}"))?;
        }
        if settings.run.push || settings.run.pull_request {
            let more =
                if settings.run.pull_request { ", and opens a draft pull request" } else { "" };
            print(format!("`crewlist run` pushes each ticked task's branch{more}."))?;
        }
        for command in settings.checks.values().flatten() {
            print(format!("Also reported as a check: {command:?}"))?;
        }
        print("Next: run `crewlist install`, once on this computer.")?;
        Ok(())
    }
}

fn already_linked(checkout: &Checkout, here: &Path, link: &Settings) -> String {
    let (root, Settings { server, project, .. }) = (checkout.root.display(), link);
    let (subject, own) = match here == checkout.root {
        true => (root.to_string(), ""),
        false => (
            format!("this folder is part of {root}, which"),
            ". For a project of its own, this folder needs a repository of its own",
        ),
    };
    format!(
        "{subject} belongs to {project} on {server}; nothing was changed. To move all of it to \
         another project, add --relink{own}"
    )
}

async fn start(client: &Client, named: &str) -> Result<String> {
    let (org, name) = named.split_once('/').map_or((None, named), |(org, name)| (Some(org), name));
    let request = client
        .request(Method::POST, addresses::API_PROJECTS)
        .json(&json!({"org": org, "name": name}));
    Ok(client.json::<Project>(request).await?.path)
}

async fn choose(client: &Client, named: Option<String>) -> Result<String> {
    let Projects { mut projects } = client.get(addresses::API_PROJECTS).await?;
    let choices: Vec<String> = projects.iter().map(|project| project.path.clone()).collect();
    if let Some(named) = &named {
        projects.retain(|project| {
            project.path.eq_ignore_ascii_case(named) || project.slug.eq_ignore_ascii_case(named)
        });
    }
    let listed = choices.join(", ");
    match (projects.as_slice(), named) {
        ([only], _) => Ok(only.path.clone()),
        _ if choices.is_empty() => {
            bail!("you are on no project yet; start one with `crewlist init --new`")
        }
        (_, None) if std::io::stdin().is_terminal() => ask(choices),
        ([], Some(named)) => {
            bail!("you are on no project {named:?}; name one of {listed}, or start it with --new")
        }
        (_, Some(named)) => bail!("several projects are called {named:?}; name one of {listed}"),
        (_, None) => bail!("name one of {listed}, or start a project with --new"),
    }
}

fn ask(choices: Vec<String>) -> Result<String> {
    for (index, choice) in choices.iter().enumerate() {
        eprintln!("  {}. {choice}", index + 1);
    }
    eprint!("Which project? ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    let index = answer.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    index.and_then(|index| choices.into_iter().nth(index)).context("answer with one of the numbers")
}

fn write(checkout: &Checkout, settings: &Settings) -> Result<()> {
    let path = checkout.root.join(LINK_FILE);
    let old = home::read_text(&path)?;
    let text = old.as_deref().unwrap_or_default();
    let mut toml = toml_file::parse(text)?;
    toml["server"] = value(&settings.server);
    toml["project"] = value(&settings.project);
    let heading = if old.is_none() { HEADING } else { "" };
    // A cloned file may be a link to anywhere, so replace the name and never write through it.
    home::replace(&path, format!("{heading}{}", toml_file::text(&toml, text)).as_bytes())?;
    Ok(std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o644))?)
}
