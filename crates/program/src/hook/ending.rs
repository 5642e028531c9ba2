//! How a shell command ended. Each agent tells it differently, and sometimes not at all.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use checks::Ending;
use chrono::TimeDelta;
use serde_json::Value;

use super::payload::Payload;

/// Claude Code keeps about this much of a failure's output, and drops the end.
const CUT_FAILURE: usize = 9000;
const OUTPUT_TAIL: u64 = 128 * 1024;
const TRANSCRIPT_TAIL: u64 = 8 * 1024 * 1024;

pub struct Ended {
    pub ending: Ending,
    pub output: String,
    /// The output lacks its end.
    pub cut_short: bool,
    /// How long it ran, if the agent says.
    pub took: Option<TimeDelta>,
}

impl Ended {
    fn new(ending: Ending, output: impl Into<String>) -> Self {
        Self { ending, output: output.into(), cut_short: false, took: None }
    }

    pub fn in_claude(payload: &Payload) -> Self {
        Self {
            took: payload.duration_ms.as_i64().and_then(TimeDelta::try_milliseconds),
            ..Self::told(payload)
        }
    }

    fn told(payload: &Payload) -> Self {
        if payload.hook_event_name == "PostToolUseFailure" {
            let error = payload.error.as_str().unwrap_or_default();
            let (first, output) = error.split_once('\n').unwrap_or((error, ""));
            let code = first.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
            let code = code.filter(|code| *code != 0 && payload.is_interrupt != Some(true));
            let ended = Self::new(code.map_or(Ending::Unfinished, Ending::Exited), output);
            return Self { cut_short: output.len() >= CUT_FAILURE, ..ended };
        }
        let response = &payload.tool_response;
        let Some(stdout) = response["stdout"].as_str() else {
            return Self::new(Ending::Unknown, "");
        };
        let has = |field: &str| !response[field].is_null();
        let ending = if has("backgroundTaskId")
            || has("timedOutAfterMs")
            || response["interrupted"] == true
            || payload.tool_input["run_in_background"] == true
        {
            Ending::Unfinished
        } else if has("returnCodeInterpretation") || has("exitMeaning") {
            // It calls some exits of 1 a success, such as grep's when nothing matched.
            Ending::Unknown
        } else {
            Ending::Exited(0)
        };
        let persisted = response["persistedOutputPath"].as_str();
        if let Some(output) = persisted.and_then(|path| tail(Path::new(path), OUTPUT_TAIL)) {
            return Self::new(ending, output);
        }
        let output = format!("{stdout}\n{}", response["stderr"].as_str().unwrap_or_default());
        Self {
            cut_short: persisted.is_some() || stdout.len() >= 30_000,
            ..Self::new(ending, output)
        }
    }

    /// Codex's hook looks the same for a failure as for a pass. Only its transcript has the code.
    pub fn in_codex(payload: &Payload) -> Self {
        let shown = payload.tool_response.as_str().unwrap_or_default();
        let Some(event) = transcript_event(payload) else {
            return Self::new(Ending::Unknown, shown);
        };
        let item = &event["item"];
        let times = event["completed_at_ms"].as_i64().zip(event["started_at_ms"].as_i64());
        let took =
            times.and_then(|(end, start)| TimeDelta::try_milliseconds(end.checked_sub(start)?));
        let code = item["exit_code"].as_i64().and_then(|code| code.try_into().ok());
        let output = item["aggregated_output"].as_str().filter(|output| output.len() > shown.len());
        let output = output.unwrap_or(shown);
        let start = output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_TAIL as usize));
        Self { took, ..Self::new(code.map_or(Ending::Unknown, Ending::Exited), &output[start..]) }
    }

    /// From one of Claude Code's notices that a background command has ended.
    pub fn in_notice(notice: &str, output: &Path) -> Self {
        let summary = tagged(notice, "summary").unwrap_or_default();
        // The command is quoted in the summary, so only its very end is Claude Code's own.
        let code = summary
            .trim_end_matches(')')
            .rsplit_once("exit code ")
            .and_then(|(_, code)| code.parse().ok());
        let ending = match (tagged(notice, "status"), code) {
            (Some("completed"), Some(0)) => Ending::Exited(0),
            (Some("failed"), Some(code)) if code != 0 => Ending::Exited(code),
            (Some("completed"), _) => Ending::Unknown,
            _ => Ending::Unfinished,
        };
        Self::new(ending, tail(output, OUTPUT_TAIL).unwrap_or_default())
    }
}

pub fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

fn transcript_event(payload: &Payload) -> Option<Value> {
    let id = payload.tool_use_id.as_deref()?;
    let transcript = tail(payload.transcript_path.as_ref()?, TRANSCRIPT_TAIL)?;
    transcript.lines().rev().filter(|line| line.contains(id)).find_map(|line| {
        let event = serde_json::from_str::<Value>(line).ok()?.get_mut("payload")?.take();
        (event["item"]["type"] == "CommandExecution" && event["item"]["id"] == id).then_some(event)
    })
}

fn tail(path: &Path, most: u64) -> Option<String> {
    let length = path.metadata().ok().filter(|file| file.is_file())?.len();
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(length.saturating_sub(most))).ok()?;
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
