//! An org's audit log as a file.

use std::str::FromStr;

use accounts::{
    Error, OrgRole, Refusal,
    manage::{AuditEntry, AuditFilter, OrgAccess},
};
use async_stream::try_stream;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use import::export::{ExportFormat, csv_row};

use super::{BATCH, Export, cut_short};
use crate::{Fault, Work};

const COLUMNS: [&str; 10] = [
    "seq",
    "at",
    "action",
    "target",
    "actor",
    "actor_id",
    "credential_kind",
    "credential",
    "address",
    "details",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AuditFormat {
    /// One JSON object to a line.
    #[default]
    Ndjson,
    Csv,
}

impl FromStr for AuditFormat {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        match name.trim().to_lowercase().as_str() {
            "ndjson" => Ok(Self::Ndjson),
            "csv" => Ok(Self::Csv),
            _ => Err(Refusal::invalid("The audit log has no such format. Give ndjson or csv.")),
        }
    }
}

impl Work {
    /// Oldest first, up to the entry that tells of this export.
    pub async fn export_audit_log(
        &self,
        access: &OrgAccess,
        filter: AuditFilter,
        format: AuditFormat,
    ) -> Result<Export, Error> {
        // Refuses a bad filter while it still can.
        self.accounts.audit_log(access, &filter, 0).await?;
        let (db, org) = (self.directory_db(), access.org());
        let mut directory = db.view(access, OrgRole::Admin).await?;
        // A collector that pulls from where it left off would otherwise always find one more entry.
        if filter.after.is_none() {
            directory
                .audit(org.id, &access.caller().author().did("audit.export", &org.slug))
                .await?;
        }
        db.commit(directory).await?;

        let mut head = Vec::new();
        let (extension, media_type) = match format {
            AuditFormat::Ndjson => ("ndjson", "application/x-ndjson"),
            AuditFormat::Csv => {
                csv_row(COLUMNS, &mut head);
                ("csv", ExportFormat::Csv.media_type())
            }
        };
        let lines = self.audit_batches(access.clone(), filter).map_ok(move |entries| {
            let mut out = Vec::new();
            entries.iter().for_each(|entry| write(entry, format, &mut out));
            out
        });
        let pieces = stream::iter([Ok(head)]).chain(lines).boxed();
        Ok(Export { file_name: format!("{}-audit.{extension}", org.slug), media_type, pieces })
    }

    /// Oldest first, as far as the log went when it began.
    pub(super) fn audit_batches(
        &self,
        access: OrgAccess,
        mut filter: AuditFilter,
    ) -> impl Stream<Item = Result<Vec<AuditEntry>, Fault>> + use<> {
        let accounts = self.accounts.clone();
        try_stream! {
            let newest = accounts.audit_log(&access, &AuditFilter::default(), 1).await.map_err(cut_short)?;
            filter.before = newest.first().map(|entry| entry.seq + 1);
            filter.after.get_or_insert(0);
            loop {
                let access = accounts.renew_admin(&access).await.map_err(cut_short)?;
                let entries = accounts.audit_log(&access, &filter, BATCH as u16).await.map_err(cut_short)?;
                let Some(last) = entries.last() else { break };
                filter.after = Some(last.seq);
                yield entries;
            }
        }
    }
}

fn write(entry: &AuditEntry, format: AuditFormat, out: &mut Vec<u8>) {
    if format == AuditFormat::Ndjson {
        return out.extend(format!("{}\n", entry.to_json()).bytes());
    }
    let cells = [
        entry.seq.to_string(),
        entry.at.to_rfc3339_opts(chrono::SecondsFormat::Millis, true),
        entry.action.clone(),
        entry.target.clone(),
        entry.person_name.clone(),
        entry.person_id.map(|id| id.to_string()).unwrap_or_default(),
        entry.credential_kind.map(|kind| kind.word().to_owned()).unwrap_or_default(),
        entry.credential_name.clone().unwrap_or_default(),
        entry.address.clone().unwrap_or_default(),
        entry.details.to_string(),
    ];
    csv_row(cells, out);
}
