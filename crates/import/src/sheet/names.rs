//! What columns are called, without case, spaces or punctuation.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Column;
use crate::words::{self, squeezed};

#[rustfmt::skip]
const NAMES: &[(Column, &[&str])] = &[
    (Column::Id, &["id", "key", "taskid", "itemid", "cardid", "ticketid", "storyid", "number", "no", "nr", "ref"]),
    (Column::Id, JIRA_KEYS),
    (Column::Description, &[
        "description", "notes", "note", "details", "body", "desc", "carddescription",
        "taskcontent", "beschreibung", "notizen", "descripción", "notas", "descrição",
        "descrizione", "beschrijving", "omschrijving", "описание", "説明", "描述", "설명", "opis",
    ]),
    (Column::Comment, &[
        "comment", "comments", "remarks", "kommentar", "commentaire", "comentario", "comentar",
        "comentário", "opmerking", "комментарий", "コメント", "评论", "댓글", "komentarz",
    ]),
    (Column::Status, &[
        "status", "state", "taskstatus", "currentstatus", "currentstate", "statut", "état",
        "estado", "stato", "zustand", "статус", "ステータス", "状態", "状态", "상태",
    ]),
    (Column::Done, &[
        "done", "completed", "complete", "iscompleted", "isdone", "finished", "checked",
        "implemented", "doneat", "completedat", "completedon", "completeddate", "datecompleted",
        "completiondate", "closedat", "erledigt", "fait", "terminé", "hecho", "完了",
        "passes", "passing", "ticked", "check", "checkbox", "ischecked",
    ]),
    (Column::Cancelled, &["canceled", "cancelled", "canceledat", "cancelledat", "iscanceled", "iscancelled"]),
    (Column::Archived, &["archived", "archivedat", "isarchived"]),
    (Column::Deleted, &["deleted", "deletedat", "isdeleted"]),
    (Column::Priority, &[
        "priority", "prio", "priorität", "priorité", "prioridad", "prioridade", "priorità",
        "prioriteit", "приоритет", "優先度", "优先级", "우선순위", "priorytet",
    ]),
    (Column::Section, &[
        "section", "sectioncolumn", "column", "list", "listname", "group", "bucket",
        "bucketname", "phase", "abschnitt",
    ]),
    (Column::Parent, &[
        "parent", "parentid", "parentkey", "parenttask", "parentissue", "parentitem",
        "übergeordnet", "principal", "pai", "родитель", "親", "父级", "parenttaskid",
        "elementnadrzędny",
    ]),
    (Column::Needs, &[
        "needs", "dependson", "depends", "dependencies", "deps", "blockedby",
        "blockedbydependencies", "predecessors", "dependency", "dependsonids", "prerequisites",
    ]),
    (Column::Blocks, &["blocks", "blocking", "blockingdependencies"]),
    (Column::Labels, &[
        "labels", "label", "tags", "tag", "stichwörter", "étiquettes", "etiquetas", "rótulos",
        "метки", "ラベル", "标签", "레이블",
    ]),
    (Column::Assignee, &[
        "assignee", "assignees", "assignedto", "assigned", "owner", "responsible", "who",
        "members", "zugewieseneperson", "bearbeiter", "zuständig", "responsable", "personneassignée",
        "personaasignada", "responsável", "uitvoerder", "исполнитель", "担当者", "经办人", "담당자",
    ]),
    (Column::Due, &[
        "due", "duedate", "dueon", "deadline", "fällig", "fälligkeitsdatum", "échéance",
        "datedéchéance", "fechadevencimiento", "datalimite", "срокисполнения", "期限", "到期日",
        "기한",
    ]),
    (Column::Link, &["link", "url", "cardurl"]),
    (Column::Type, &[
        "type", "issuetype", "worktype", "workitemtype", "vorgangstyp", "typedeticket",
        "tipodeincidencia", "tipodeitem", "типзадачи", "課題タイプ", "问题类型", "이슈유형",
        "typzgłoszenia",
    ]),
    (Column::Bookkeeping, &[
        "addedat", "created", "createdat", "updated", "updatedat", "lastmodified", "assigneeemail",
        "modified", "modifiedat", "lastactivitydate", "listid", "boardid", "activeform",
    ]),
];

/// What Jira calls the column of its keys.
#[rustfmt::skip]
pub(crate) const JIRA_KEYS: &[&str] = &[
    "issuekey", "workitemkey", "vorgangsschlüssel", "issuesleutel", "clédeticket",
    "clavedeincidencia", "chavedaitem", "chavedoitem", "chavedoproblema", "ключзадачи",
    "ключпроблемы", "課題キー", "问题关键字", "事务密钥", "이슈키", "kluczzgłoszenia",
];

/// Names of a title column, the likeliest first.
#[rustfmt::skip]
pub(super) const TITLES: &[&str] = &[
    "title", "title1", "tasktitle", "taskname", "cardname", "summary", "task", "tasks", "todo", "todos",
    "subject", "actionitem", "workitem", "zusammenfassung", "résumé", "resumen", "resumo",
    "riepilogo", "samenvatting", "podsumowanie", "тема", "резюме", "要約", "概要", "摘要", "요약",
    "titel", "titre", "título", "titulo", "titolo", "aufgabe", "tâche", "tarea", "tarefa",
    "taak", "задача", "название", "タイトル", "件名", "タスク", "标题", "任务", "제목", "feature", "features",
    "featurename", "name", "item", "itemname", "issue", "content", "story", "userstory",
    "action", "activity", "deliverable", "chore", "what", "text", "nom", "nombre", "nome",
    "naam", "功能", "bug", "defect", "ticket",
];

/// How likely a name is to be the title's: the lower, the likelier.
pub(crate) fn title_rank(name: &str) -> Option<usize> {
    static RANKS: LazyLock<HashMap<&str, usize>> =
        LazyLock::new(|| TITLES.iter().copied().zip(0..).collect());
    RANKS.get(squeezed(name).as_str()).copied()
}

/// Whether a name asks if the work is done, as "Closed", "Due Complete" and "Resolved on" do.
fn asks_if_done(name: &str) -> bool {
    let before = ["is", "due", "marked", "task", "date", "percent", "was", ""];
    let rests = before.iter().filter_map(|word| name.strip_prefix(word));
    let bare =
        rests.flat_map(|rest| ["at", "on", "date", "yn", ""].map(|word| rest.strip_suffix(word)));
    bare.flatten().any(words::is_word_for_done)
}

pub(super) fn role(name: &str) -> Column {
    static ROLES: LazyLock<HashMap<&str, Column>> = LazyLock::new(|| {
        NAMES
            .iter()
            .flat_map(|&(role, names)| names.iter().map(move |&name| (name, role)))
            .collect()
    });
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    // Jira translates "Inward issue link (Blocks)" but for the name of the link.
    match ROLES.get(name) {
        Some(&role) => role,
        None if asks_if_done(name) => Column::Done,
        None if !name.ends_with("blocks") => Column::Other,
        None if has(&["inward", "entra", "eingehend", "inkomend", "intern"]) => Column::Needs,
        None if has(&[
            "outward",
            "sortant",
            "sali",
            "saída",
            "ausgehend",
            "uitgaand",
            "extern",
        ]) =>
        {
            Column::Blocks
        }
        None => Column::Other,
    }
}
