//! Reading files to import, off the async threads.

use lists::{Plan, Refusal};

use crate::{Fault, Work};

impl Work {
    /// Reads a file into a plan. Without `format`, it is told from the content.
    pub async fn read_file(
        &self,
        bytes: Vec<u8>,
        format: Option<&str>,
    ) -> Result<Result<Plan, Refusal>, Fault> {
        let format = match format.map(str::parse::<import::Format>).transpose() {
            Ok(format) => format,
            Err(unknown) => return Ok(Err(Refusal::Invalid(unknown.to_string()))),
        };
        let _turn = self.queues.for_import().await;
        let plan = tokio::task::spawn_blocking(move || import::read(&bytes, format)).await;
        Ok(plan.map_err(Fault::internal)?.map_err(|cause| Refusal::Invalid(cause.to_string())))
    }
}
