use testkit::json;

use crate::kit::{Conversation, Desk, has, lacks};

#[tokio::test]
async fn no_secret_source_prompt_or_other_command_is_sent() {
    let desk = Desk::new().await;
    desk.computer
        .script("pytest", "echo 'LEAK in a trace'; cat a.txt; echo '8 passed'; echo LEAK >&2");
    desk.computer.script("deploy", "echo LEAK");
    for agent in ["claude", "codex"] {
        let mut session = Conversation::start(&desk.computer, agent).await;
        session.hook("prompt-submit", json!({"prompt": "LEAK of a prompt"})).await;
        let key = desk.task_for(&mut session, "Export").await;
        session.edit("a.txt", &format!("fn LEAK_of_source() {{}} // {agent}\n")).await;
        std::fs::write(desk.computer.home.join("LEAK-outside.txt"), "").unwrap();
        session.edit("../LEAK-outside.txt", "LEAK").await;
        for command in [
            "deploy --to LEAK",
            "echo 'pytest LEAK' > b.txt",
            "export API_KEY=LEAK && DB=LEAK pytest --token LEAK --db postgres://app:LEAK@db | grep -v LEAK2",
            "deploy LEAK && pytest -q ghp_LEAKLEAKLEAKLEAK \"$(echo LEAK)\" <<< LEAK; echo LEAK # LEAK",
            "env SECRET=LEAK sh -c 'pytest --password=LEAK; deploy LEAK; false'",
            "pytest LEAK; pytest -pLEAK a.txt::LEAK; cd LEAK; make test LEAK",
            "git commit -qam 'LEAK of a commit message'",
        ] {
            session.run(command).await;
        }
        session.tick(&key).await;
        session.hook("stop", json!({"last_assistant_message": "LEAK"})).await;
        session.hook("session-end", json!({})).await;
        session.hang_up().await;
    }
    desk.computer.ok(&["sync"]).await;

    let sent = desk.wire.sent();
    for reported in ["pytest --token *** --db ***", "8 passed", "a.txt", "b.txt"] {
        has(&sent, reported);
    }
    for kept in ["LEAK", "deploy", desk.computer.home.to_str().unwrap()] {
        lacks(&sent, kept);
    }
}

#[tokio::test]
async fn a_hook_with_nothing_to_report_sends_nothing() {
    let desk = Desk::new().await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    claude.ok("list", json!({})).await;
    let reports = || desk.wire.sent().matches("/reports ").count();
    let before = reports();
    claude.run("ls; cat a.txt").await;
    assert_eq!(reports(), before);
}
