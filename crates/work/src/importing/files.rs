//! Reading files to import, off the async threads.

use import::{File, Format, Unreadable};
use lists::{Plan, Refusal};

use super::{Uploads, spool};
use crate::{Fault, Work};

type Read = Result<Result<Plan, Refusal>, Fault>;

impl Work {
    /// Reads a file into a plan. Without `format`, it is told from the content.
    pub async fn read_file(&self, bytes: Vec<u8>, format: Option<&str>) -> Read {
        self.read_with(format, move |format| import::read(&bytes, format)).await
    }

    /// Reads what was sent together, such as a Backlog.md folder, into one plan.
    pub async fn read_uploads(&self, uploads: Uploads, format: Option<&str>) -> Read {
        let Uploads { files, large, .. } = uploads;
        let Some(large) = large else {
            let read = move |format| match &files[..] {
                [(path, bytes)] if path.is_empty() => import::read(bytes, format),
                files => import::read_files(
                    &Vec::from_iter(files.iter().map(|(path, bytes)| File { path, bytes })),
                    format,
                ),
            };
            return self.read_with(format, read).await;
        };
        if !files.is_empty() {
            return Ok(Err(Refusal::invalid(
                "A Crewlist export can't be imported with other files. Send it alone.",
            )));
        }
        let _turn = self.queues.for_import().await;
        let read = tokio::task::spawn_blocking(move || spool::only_project(large))
            .await
            .map_err(Fault::internal)?;
        Ok(read.map_err(Fault::internal)?.map_err(|cause| Refusal::Invalid(cause.to_string())))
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
