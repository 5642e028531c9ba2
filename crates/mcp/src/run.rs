//! Runs a tool, and turns the ways in which it can end into what its client is told.

use lists::Refusal;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;
use tools::{Address, Reply, Tool};
use tracing::{Instrument, field::Empty};
use work::{Fault, Miss};

use crate::{
    dispatch::{Stop, Visit},
    rejection::{PROJECT_GONE, Rejection, report},
};

/// Dropping this tells the call that its caller has gone. None if a recalled admission did not hold.
pub async fn run(
    visit: Visit,
    tool: &'static Tool,
    arguments: Map<String, Value>,
) -> Option<Result<Reply, Rejection>> {
    let span = tracing::info_span!("tool", tool = tool.name, outcome = Empty);
    let address = visit.address();
    let cancel = CancellationToken::new();
    let _gone = cancel.clone().drop_guard();
    let call = async move { visit.call(tool, arguments, cancel).await };
    let ended = apart(Box::pin(call).instrument(span.clone())).await;
    let outcome = match &ended {
        Ok(reply) if reply.refused => "refused",
        Ok(_) => "done",
        Err(Stop::Fault(fault)) if fault.is_project_gone() => "refused",
        Err(Stop::Fault(Fault::Missed(Miss::Admission))) => "restarted",
        Err(_) => "fault",
    };
    span.record("outcome", outcome);
    Some(match ended {
        Ok(reply) => Ok(reply),
        Err(Stop::Fault(Fault::Missed(Miss::Admission))) => return None,
        Err(Stop::Limited(limited)) => Err(limited.into()),
        Err(Stop::Fault(fault)) if fault.is_project_gone() && address == Address::Account => {
            Ok(Reply::refusal(&Refusal::invalid(PROJECT_GONE)))
        }
        Err(Stop::Fault(fault)) if fault.is_unavailable() || fault.is_project_gone() => {
            Err(fault.into())
        }
        Err(Stop::Fault(fault)) => {
            Ok(Reply { refused: true, ..Reply::answer(span.in_scope(|| report(&fault))) })
        }
    })
}

/// On a task of its own, so that a long change whose caller hung up is there for the retry.
async fn apart(
    call: impl Future<Output = Result<Reply, Stop>> + Send + 'static,
) -> Result<Reply, Stop> {
    tokio::spawn(call).await.unwrap_or_else(|_| Err(Fault::internal("the tool panicked").into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_in_a_tool_ends_as_a_fault() {
        let ended = apart(async { panic!("a slip") }).await;
        assert!(matches!(ended, Err(Stop::Fault(fault)) if !fault.is_unavailable()));
    }
}
