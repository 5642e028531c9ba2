use crewlist_import::{
    export::{ExportFormat, Frame},
    read,
};
use lists::{Actor, Agent, Editor, Event, Person, PersonId, SessionId, Time, What};

#[test]
fn sessions_stay_behind_and_the_rest_reads_back_without_a_warning() {
    let at = Time::UNIX_EPOCH;
    let person = Person { id: PersonId(1), name: "Dana".into() };
    let agent =
        Agent { session: SessionId(1), name: "codex".into(), person, checkout: None, branch: None };
    let editor = Editor { agent: agent.clone(), task: None, at };
    let happenings = [
        What::SameFile { path: "theme.css".into(), editors: Box::new([editor.clone(), editor]) },
        What::HandedOver { to: agent.clone() },
        What::Claimed { taken_from: Some(agent) },
    ];
    let frame = Frame {
        is_archived: false,
        name: "Ledger".into(),
        path: "acme/ledger".into(),
        at,
        key_seed: 7,
        keys_used: 0,
        lists: Vec::new(),
        sections: Vec::new(),
        views: Vec::new(),
        policy: Default::default(),
    };

    let (mut writer, mut file) = (ExportFormat::Json.writer(None), Vec::new());
    writer.start(&mut file);
    writer.project(&frame, &mut file);
    for (seq, what) in (1..).zip(happenings) {
        let event =
            Event { seq, at, actor: Actor::Crewlist, item: None, audience: None, what, note: None };
        writer.event(&event, &mut file);
    }
    writer.end(&mut file);

    assert!(!String::from_utf8_lossy(&file).contains("session"));
    let plan = read(&file, None).unwrap();
    assert_eq!((plan.backup.unwrap().history.len(), plan.warnings), (1, Vec::new()));
}
