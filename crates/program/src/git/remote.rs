//! What a remote is called, has now, and shows on the web.

use super::Git;

/// A repository's pages on a forge whose addresses we know.
pub struct Website {
    /// Up to where `commit` or `compare` follows.
    start: String,
}

impl Website {
    fn of(address: &str) -> Option<Self> {
        // `git@host:owner/name` is the one form that is no URL.
        let url = match address.contains("://") {
            true => url::Url::parse(address),
            false => url::Url::parse(&format!("ssh://{}", address.replacen(':', "/", 1))),
        };
        let url = url.ok()?;
        let host = url.host_str()?.trim_start_matches("ssh.");
        let port = url.port().filter(|_| url.scheme() == "https").map(|port| format!(":{port}"));
        let forge = host
            .split('.')
            .find(|part| ["github", "gitlab", "codeberg", "gitea", "forgejo"].contains(part))?;
        let path = url.path().trim_end_matches('/').trim_end_matches(".git");
        let joint = if forge == "gitlab" { "/-" } else { "" };
        Some(Self { start: format!("https://{host}{}{path}{joint}", port.unwrap_or_default()) })
    }

    pub fn commit(&self, id: &str) -> String {
        format!("{}/commit/{id}", self.start)
    }

    pub fn compare(&self, old: &str, new: &str) -> String {
        format!("{}/compare/{old}...{new}", self.start)
    }
}

impl Git<'_> {
    fn address(&self, remote: &str) -> Option<String> {
        self.text(&["config", &format!("remote.{remote}.url")])
    }

    pub fn website(&self, remote: &str) -> Option<Website> {
        Website::of(&self.address(remote)?)
    }

    /// The last part of the address that it was cloned from.
    pub fn origin_name(&self) -> Option<String> {
        let address = self.address("origin")?;
        let path = address.split(['?', '#']).next()?.trim_end_matches('/').trim_end_matches(".git");
        path.rsplit(['/', ':', '@']).find(|part| !part.is_empty()).map(str::to_owned)
    }

    /// The commits that these branches are at on the remote now. Nothing is fetched, and nobody is
    /// asked for a password.
    pub fn remote_tips(&self, remote: &str, names: &[&str]) -> Option<Vec<String>> {
        let names: Vec<String> = names.iter().map(|name| format!("refs/heads/{name}")).collect();
        let mut command = self.command(&["ls-remote", "--", remote]);
        command.args(names).env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
        command
            .env("GIT_ASKPASS", "false")
            .env("SSH_ASKPASS", "false")
            .env("SSH_ASKPASS_REQUIRE", "force");
        let listed = String::from_utf8(self.output(&mut command, Vec::new())?).ok()?;
        Some(listed.lines().filter_map(|line| line.split('\t').next()).map(str::to_owned).collect())
    }
}
