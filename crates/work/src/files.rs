//! Reading files to import, off the async threads.

use import::{File, Format, Unreadable};
use lists::{Plan, Refusal};

use crate::{Fault, Work};

/// One of several files that were sent together.
pub struct Upload {
    /// With its folders, if the sender gave them.
    pub path: String,
    pub bytes: Vec<u8>,
}

type Read = Result<Result<Plan, Refusal>, Fault>;

impl Work {
    /// Reads a file into a plan. Without `format`, it is told from the content.
    pub async fn read_file(&self, bytes: Vec<u8>, format: Option<&str>) -> Read {
        self.read_with(format, move |format| import::read(&bytes, format)).await
    }

    /// Reads several files, such as a Backlog.md folder, into one plan.
    pub async fn read_files(&self, uploads: Vec<Upload>, format: Option<&str>) -> Read {
        let read = move |format| {
            let files = uploads.iter().map(|Upload { path, bytes }| File { path, bytes });
            import::read_files(&files.collect::<Vec<_>>(), format)
        };
        self.read_with(format, read).await
    }

    async fn read_with(
        &self,
        format: Option<&str>,
        read: impl FnOnce(Option<Format>) -> Result<Plan, Unreadable> + Send + 'static,
    ) -> Read {
        let format = format.filter(|name| !name.trim().is_empty());
        let format = match format.map(str::parse::<Format>).transpose() {
            Ok(format) => format,
            Err(unknown) => return Ok(Err(Refusal::Invalid(unknown.to_string()))),
        };
        let _turn = self.queues.for_import().await;
        let plan = tokio::task::spawn_blocking(move || read(format)).await;
        Ok(plan.map_err(Fault::internal)?.map_err(|cause| Refusal::Invalid(cause.to_string())))
    }
}
