use crate::kit::{Desk, has, lacks};

async fn projects(desk: &Desk) -> String {
    desk.world.script(&desk.world.cast.dana.token).get("/api/v1/projects").await.ok().to_string()
}

#[tokio::test]
async fn a_linked_repository_gets_another_project_only_with_relink() {
    let desk = Desk::new().await;
    desk.computer.sh("mkdir api; git worktree add -q ../old HEAD~").await;
    let (file, before) = (desk.computer.read("pebble/.crewlist.toml"), projects(&desk).await);
    for folder in ["pebble", "pebble/api", "old"] {
        let computer = desk.computer.at(folder);
        for arguments in [
            &["init", "--new"][..],
            &["init", "--new", "acme/api"],
            &["init", "acme/web"],
            &["init", "--server", "https://crewlist.invalid"],
        ] {
            let refusal = computer.fails(arguments).await;
            has(&refusal, "belongs to acme/ledger");
            has(&refusal, "--relink");
            assert_eq!(refusal.contains("this folder is part of"), folder == "pebble/api");
        }
        has(&computer.ok(&["open"]).await, "/p/acme/ledger");
    }
    assert_eq!(desk.computer.read("pebble/.crewlist.toml"), file);
    assert_eq!(projects(&desk).await, before);
    has(&desk.computer.ok(&["init", "ledger"]).await, "Linked pebble to acme/ledger");
    has(&desk.computer.at("old").ok(&["init"]).await, "Linked old to acme/ledger");

    let saved = format!("\u{feff}{}", file.replace('\n', "\r\n"));
    desk.computer.write("pebble/.crewlist.toml", &saved);
    let said = desk.computer.at("pebble/api").ok(&["init", "--new", "acme/api", "--relink"]).await;
    has(&said, "Linked pebble to acme/api");
    has(&said, "Until now it was linked to acme/ledger");
    has(&said, "/pebble, not only this folder");
    assert_eq!(desk.computer.read("pebble/.crewlist.toml"), saved.replace("/ledger", "/api"));
}

#[tokio::test]
async fn a_clones_file_is_not_overwritten_and_a_changed_project_is_named() {
    let desk = Desk::new().await;
    desk.computer.sh("git clone -q . ../copy").await;
    let copy = desk.computer.at("copy");
    has(&copy.fails(&["init", "--new"]).await, "belongs to acme/ledger");
    lacks(&copy.ok(&["init"]).await, "Until now");

    desk.computer
        .write("copy/.crewlist.toml", &copy.read("copy/.crewlist.toml").replace("/ledger", "/web"));
    has(&copy.ok(&["init"]).await, "Until now it was linked to acme/ledger");
}
