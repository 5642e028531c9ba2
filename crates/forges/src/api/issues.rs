//! Reading issues, and closing one.

use chrono::SecondsFormat;
use lists::Time;
use outbound::Method;
use serde_json::json;

use super::{
    Client, Failure, Page,
    shapes::{Comment, Issue},
};
use crate::ForgeKind;

impl Client<'_> {
    pub async fn issue(&mut self, repository: &str, number: u32) -> Result<Issue, Failure> {
        self.get(&format!("repos/{repository}/issues/{number}")).await
    }

    /// All that changed `since`, or else the open ones with the label. Pull requests may be among them.
    pub async fn issues(
        &mut self,
        repository: &str,
        label: &str,
        since: Option<Time>,
        page: u32,
    ) -> Result<Page<Issue>, Failure> {
        let since = since.map(|since| since.to_rfc3339_opts(SecondsFormat::Secs, true));
        let mut query = match &since {
            Some(since) => vec![("state", "all"), ("since", since.as_str())],
            None => vec![("state", "open"), ("labels", label)],
        };
        query.extend((self.server.kind == ForgeKind::Gitea).then_some(("type", "issues")));
        self.page(&format!("repos/{repository}/issues"), &query, page).await
    }

    /// To repeat it adds no second comment: `mark` goes along unseen, and is looked for first.
    pub async fn close_issue(
        &mut self,
        repository: &str,
        number: u32,
        words: &str,
        mark: &str,
    ) -> Result<(), Failure> {
        let (issue, mark) =
            (format!("repos/{repository}/issues/{number}"), format!("<!-- {mark} -->"));
        let path = format!("{issue}/comments");
        let comments: Vec<Comment> = match self.server.kind {
            ForgeKind::GitHub => self.all(&path, &[]).await?,
            ForgeKind::Gitea => self.get(&path).await?,
        };
        if !comments.iter().flat_map(|comment| &comment.body).any(|body| body.contains(&mark)) {
            let comment = json!({ "body": format!("{words}\n\n{mark}") });
            self.send(Method::POST, &self.server.url(&path, &[]), Some(&comment)).await?;
        }
        self.send(Method::PATCH, &self.server.url(&issue, &[]), Some(&json!({ "state": "closed" })))
            .await
            .map(drop)
    }
}
