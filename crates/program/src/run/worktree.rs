//! A task's own worktree and branch. Nothing here touches the person's checkout, or moves a branch
//! that is not a run's.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use evidence::wire::is_commit;
use lists::Key;
use lists::run::wire::Foundation;
use tokio::process::Command;
use tokio::time::timeout;

use super::shelf::Shelf;
use crate::git::{Git, Refs};
use crate::home::{self, Lock};
use crate::link::Link;

const PATIENCE: Duration = Duration::from_secs(300);
/// A remote that does not answer delays a start by no more than this.
const FETCH_PATIENCE: Duration = Duration::from_secs(20);

pub struct Worktree {
    pub folder: PathBuf,
    pub branch: String,
    task: Key,
    /// The clone's git folder. The worktree's own pointer to it is in the agent's reach.
    clone: PathBuf,
    /// Where git runs for all that is not about the worktree's files.
    repository: PathBuf,
    shelf: Shelf,
}

pub fn check_repository(link: &Link) -> Result<()> {
    let git = Git { root: &link.checkout.root, limit: FETCH_PATIENCE };
    let has_default = link.checkout.has_git() && git.refs().is_some_and(|it| it.default.is_some());
    ensure!(
        has_default,
        "runs start from a default branch, and none is here; make a first commit on main or master"
    );
    ensure!(
        git.text(&["var", "GIT_COMMITTER_IDENT"]).is_some(),
        "git can't commit here; set user.name and user.email with `git config`"
    );
    Ok(())
}

fn unattended(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).stdin(Stdio::null()).process_group(0).kill_on_drop(true);
    command
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("SSH_ASKPASS", "false")
        .env("SSH_ASKPASS_REQUIRE", "force");
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    command
}

async fn output(command: &mut Command, what: &str) -> Result<String> {
    let ran = timeout(PATIENCE, command.output())
        .await
        .with_context(|| format!("{what} took too long"))?;
    let ran = ran.with_context(|| format!("{what} could not be started"))?;
    let complaint = String::from_utf8_lossy(&ran.stderr);
    ensure!(ran.status.success(), "{what} failed: {}", complaint.trim());
    Ok(String::from_utf8_lossy(&ran.stdout).trim().to_owned())
}

/// Without hooks: the agent may have written them, and they would run outside its sandbox.
async fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = unattended("git", folder);
    command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]).args(arguments);
    output(&mut command, &format!("git {}", arguments[0])).await
}

impl Worktree {
    /// A move to another list changes a key's letter, and not its worktree.
    pub fn of(link: &Link, task: Key) -> Self {
        let shelf = Shelf::of(link);
        let is_its = |folder: &PathBuf| key_of(folder).is_some_and(|key| key.id == task.id);
        let known = home::entries(shelf.worktrees()).into_iter().find(is_its);
        let name = known.as_deref().and_then(key_of).unwrap_or(task).to_string().to_lowercase();
        let (folder, branch) = (shelf.worktrees().join(&name), format!("crewlist/{name}"));
        Self {
            folder,
            branch,
            task,
            clone: link.checkout.clone.clone(),
            repository: link.checkout.lasting_folder().into(),
            shelf,
        }
    }

    pub fn all(link: &Link) -> Vec<Self> {
        let folders = home::entries(Shelf::of(link).worktrees());
        folders
            .iter()
            .filter_map(|folder| key_of(folder))
            .map(|task| Self::of(link, task))
            .collect()
    }

    pub fn task(&self) -> Key {
        self.task
    }

    /// Held for as long as anything works in it.
    pub fn lock_file(&self) -> PathBuf {
        self.shelf.task(self.task).with_extension("lock")
    }

    /// Exists once the set-up command has passed in it.
    pub fn set_up_mark(&self) -> PathBuf {
        self.shelf.task(self.task).with_extension("set-up")
    }

    fn refs(&self) -> Result<Refs> {
        Git { root: &self.repository, limit: PATIENCE }
            .refs()
            .context("git could not list the branches")
    }

    /// Makes it if need be, and brings in the work that it builds on.
    pub async fn prepare(&self, foundations: &[Foundation]) -> Result<()> {
        let is_new = !self.folder.join(".git").exists();
        let lock = Lock::wait(&self.shelf.file("git.lock")).await?;
        if let Some(remote) = self.refs()?.remote.filter(|_| is_new || !foundations.is_empty()) {
            // What was last fetched serves if the remote is away.
            let fetch = ["fetch", "--quiet", "--no-write-fetch-head", "--", &remote];
            timeout(FETCH_PATIENCE, git(&self.repository, &fetch)).await.ok();
        }
        let (refs, folder) = (self.refs()?, self.folder.to_string_lossy());
        let base = self.base(&refs).await?;
        if is_new {
            std::fs::remove_file(self.set_up_mark()).ok();
            home::make_parent(&self.folder)?;
            if refs.local(&self.branch).is_none() {
                git(&self.repository, &["branch", "--no-track", &self.branch, &base]).await?;
            }
            // A worktree whose folder was deleted by hand is still registered.
            git(&self.repository, &["worktree", "remove", &folder]).await.ok();
            git(&self.repository, &["worktree", "add", "--quiet", &folder, &self.branch]).await.with_context(|| {
                format!("its worktree can't be made; if {} is checked out, switch away from it and try again\n", self.branch)
            })?;
        }
        drop(lock);
        // A runner that was killed has left its agent's last changes uncommitted.
        self.keep().await?;
        for foundation in foundations {
            self.build_on(foundation, &base).await?;
        }
        Ok(())
    }

    /// The default branch: the local one if it is ahead, else the remote's.
    async fn base(&self, refs: &Refs) -> Result<String> {
        let local = refs.default.as_deref().and_then(|name| refs.local(name));
        let tip = match (local, refs.targets().first()) {
            (Some(local), Some(shared)) if self.is_within(&shared.tip, &local.tip).await => local,
            (_, Some(&shared)) => shared,
            (local, None) => local.context("the repository has no default branch")?,
        };
        Ok(tip.tip.clone())
    }

    async fn is_within(&self, commit: &str, tip: &str) -> bool {
        git(&self.repository, &["merge-base", "--is-ancestor", commit, tip]).await.is_ok()
    }

    async fn build_on(
        &self,
        Foundation { task, is_merged, commit }: &Foundation,
        base: &str,
    ) -> Result<()> {
        let (own, commit) =
            (format!("refs/heads/{}", self.branch), commit.as_deref().filter(|it| is_commit(it)));
        let wanted = match commit {
            Some(commit) if self.is_within(commit, &own).await => return Ok(()),
            _ if *is_merged => base,
            Some(commit) if self.is_within(commit, commit).await => commit,
            _ => bail!(
                "no commit here holds the work of {task}; commit and push that, then try again"
            ),
        };
        let message = format!("Build on {task}");
        if git(&self.folder, &["merge", "--ff", "--no-edit", "-m", &message, wanted]).await.is_err()
        {
            let files = git(&self.folder, &["diff", "--name-only", "--diff-filter=U"])
                .await?
                .replace('\n', ", ");
            git(&self.folder, &["merge", "--abort"]).await.ok();
            bail!(
                "the work of {task} conflicts with this branch; merge it as `crewlist run logs {}` shows, then try again\n\
                 In its worktree, run `git merge {wanted}`, mend {files}, and commit.",
                self.task
            );
        }
        Ok(())
    }

    /// Commits what is left in the files, since a sandbox may keep the agent from that. Gives the tip.
    pub async fn keep(&self) -> Result<String> {
        let is_ours = crate::checkout::Checkout::around(&self.folder)
            .is_some_and(|it| it.clone == self.clone);
        let own = format!("refs/heads/{}", self.branch);
        ensure!(
            is_ours
                && git(&self.folder, &["merge-base", "--is-ancestor", &own, "HEAD"]).await.is_ok(),
            "its worktree has left the branch {}; switch back there, then try again",
            self.branch
        );
        // The agent may have gone on from it under another name, or none.
        if git(&self.folder, &["symbolic-ref", "HEAD"]).await.ok().as_ref() != Some(&own) {
            git(&self.folder, &["update-ref", &own, "HEAD"]).await?;
            git(&self.folder, &["symbolic-ref", "HEAD", &own]).await?;
        }
        // Nothing else works here now, so a lock is that of a git that was killed.
        if let Some(own) = crate::checkout::own_git_folder(&self.folder) {
            std::fs::remove_file(own.join("index.lock")).ok();
        }
        git(&self.folder, &["add", "--all"]).await?;
        if git(&self.folder, &["diff", "--cached", "--quiet"]).await.is_err() {
            git(&self.folder, &["commit", "--quiet", "-m", &format!("Work on {}", self.task)])
                .await?;
        }
        git(&self.folder, &["rev-parse", "HEAD"]).await
    }

    /// Pushes its own branch, if that has anything new, and never by force.
    pub async fn publish(&self, title: &str, with_pull_request: bool) -> Result<()> {
        let (refs, own) = (self.refs()?, format!("refs/heads/{}", self.branch));
        let remote = refs.remote.as_deref().context(
            "there is no remote to push to; add one, or take push out of .crewlist.toml",
        )?;
        ensure!(
            !refs.is_default(&self.branch),
            "its branch is the default one, which no run pushes to"
        );
        if self.is_within(&own, &self.base(&refs).await?).await {
            return Ok(());
        }
        git(&self.repository, &["push", "--quiet", "--", remote, &format!("{own}:{own}")]).await?;
        if !with_pull_request {
            return Ok(());
        }
        let gh = || unattended("gh", &self.folder);
        let listing = ["pr", "list", "--json", "number", "--head", &self.branch];
        if output(gh().args(listing), "gh pr list").await? == "[]" {
            let texts = [
                format!("--title={title}"),
                format!("--body=The work of {}, from Crewlist.", self.task),
            ];
            output(
                gh().args(["pr", "create", "--draft", "--head", &self.branch]).args(texts),
                "gh pr create",
            )
            .await?;
        }
        Ok(())
    }

    /// Removes it if the default branch has all that it holds. Its branch goes only if that has its very
    /// commits, which after a squash it has not.
    pub async fn remove_if_merged(&self, is_said_merged: bool) -> Result<bool> {
        let Some(_lock) = Lock::if_free(&self.lock_file())? else { return Ok(false) };
        let (refs, own) = (self.refs()?, format!("refs/heads/{}", self.branch));
        let Some(target) = refs.targets().first().map(|branch| branch.tip.clone()) else {
            return Ok(false);
        };
        let is_within = self.is_within(&own, &target).await;
        let is_on_branch =
            git(&self.folder, &["symbolic-ref", "HEAD"]).await.is_ok_and(|head| head == own);
        if !(is_on_branch && (is_within || is_said_merged)) {
            return Ok(false);
        }
        // Without force, git refuses one with changed or untracked files.
        git(&self.repository, &["worktree", "remove", &self.folder.to_string_lossy()]).await?;
        if is_within {
            git(&self.repository, &["branch", "--delete", "--force", &self.branch]).await?;
        }
        Ok(true)
    }
}

fn key_of(folder: &Path) -> Option<Key> {
    folder.file_name()?.to_str()?.parse().ok()
}
