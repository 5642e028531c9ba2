//! What an access token is for (RFC 8707): the account's address, or one project's.

use url::Url;

use crate::{Fault, names};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resource {
    Account,
    /// As `org/project`.
    Project(String),
}

impl Resource {
    /// The resource at a path of this server. Whether a project exists is not asked.
    pub fn at(path: &str) -> Option<Self> {
        let path = path.trim_matches('/').to_lowercase();
        let is_slug = |word: &str| names::slug(word).is_ok_and(|slug| slug == word);
        match path.split('/').collect::<Vec<_>>()[..] {
            [""] | ["mcp"] | ["api", "v1", ..] => Some(Self::Account),
            ["p", org, project, "mcp"] if is_slug(org) && is_slug(project) => {
                Some(Self::Project(format!("{org}/{project}")))
            }
            _ => None,
        }
    }

    pub fn stored(path: &str) -> Result<Self, Fault> {
        Self::at(path).ok_or_else(|| Fault::corrupt(format!("{path} is no OAuth resource")))
    }

    pub fn parse(text: &str, public_url: &str) -> Option<Self> {
        let (url, ours) = (Url::parse(text).ok()?, Url::parse(public_url).ok()?);
        Self::at(url.path()).filter(|_| url.origin() == ours.origin() && url.fragment().is_none())
    }

    /// The one spelling that is stored, and after the public URL is a token's audience.
    pub fn path(&self) -> String {
        match self {
            Self::Account => addresses::MCP.to_owned(),
            Self::Project(path) => addresses::project_mcp(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_a_trailing_slash_do_not_matter() {
        let parse = |text| Resource::parse(text, "https://list.example");
        for text in
            ["https://list.example", "HTTPS://List.Example:443/MCP/", "https://list.example/mcp"]
        {
            assert_eq!(parse(text), Some(Resource::Account), "{text}");
        }
        let project = Resource::Project("acme/web".into());
        assert_eq!(parse("https://list.example/p/Acme/web/mcp/"), Some(project));
        for text in [
            "http://list.example/mcp",
            "https://list.example.test/mcp",
            "https://list.example/mcp#a",
            "https://list.example/graphql",
            "https://list.example/p/a%00/b/mcp",
            "/mcp",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
