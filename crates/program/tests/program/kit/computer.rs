use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Output, Stdio};

use testkit::{Value, json, scratch_folder, soon};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::captured;

/// Answers from the file that [`Computer::gh_answers`] wrote, and is otherwise signed out.
const GH: &str = r#"test -f ~/gh-$2.json || exit 4
test -z "$CLICOLOR_FORCE" || printf '\033[1m'
cat ~/gh-$2.json"#;

/// A home folder, and a working folder in it.
#[derive(Clone)]
pub struct Computer {
    pub home: PathBuf,
    pub folder: PathBuf,
}

impl Computer {
    pub fn new() -> Self {
        let home = scratch_folder();
        let computer = Self { folder: home.join("pebble"), home };
        std::fs::create_dir_all(&computer.folder).unwrap();
        computer.write(".gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
        computer.script("gh", GH);
        computer
    }

    pub fn at(&self, folder: &str) -> Self {
        Self { folder: self.home.join(folder), ..self.clone() }
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.home.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.home.join(name)).unwrap()
    }

    pub fn script(&self, name: &str, text: &str) {
        self.write(&format!("bin/{name}"), &format!("#!/bin/sh\n{text}\n"));
        std::fs::set_permissions(
            self.home.join("bin").join(name),
            PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }

    /// One of the captured pull requests, with `head` as its last commit.
    pub async fn pull(&self, name: &str, head: &str) -> Value {
        let mut pull = captured(&format!("gh/{name}"))[0].take();
        pull["headRefOid"] = json!(self.sh(&format!("git rev-parse {head}")).await.trim());
        pull["url"] = json!("https://example.com/pull/7");
        pull["baseRefName"] = json!("main");
        pull["isCrossRepository"] = json!(false);
        pull
    }

    /// Sets what `gh pr <command>` prints.
    pub fn gh_answers(&self, command: &str, answer: &Value) {
        self.write(&format!("gh-{command}.json"), &answer.to_string());
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let path = format!("{}/bin:{}", self.home.display(), std::env::var("PATH").unwrap());
        command.env_clear().env("HOME", &self.home).env("PATH", path).env("BROWSER", "true");
        command.current_dir(&self.folder).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn crewlist(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_crewlist"));
        command.args(arguments);
        command
    }

    pub async fn run(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.crewlist(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        soon("crewlist to end", child.wait_with_output()).await.unwrap()
    }

    pub async fn ok(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments, "").await;
        assert!(output.status.success(), "{arguments:?}: {}", printed(&output));
        printed(&output)
    }

    pub async fn fails(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments, "").await;
        assert!(!output.status.success(), "{arguments:?} worked: {}", printed(&output));
        printed(&output)
    }

    /// The exit code and the output of a shell command.
    pub async fn shell(&self, line: &str) -> (i32, String) {
        let output = self.command("bash").args(["-c", line]).output().await.unwrap();
        (output.status.code().unwrap(), printed(&output))
    }

    pub async fn sh(&self, line: &str) -> String {
        let (code, output) = self.shell(line).await;
        assert_eq!(code, 0, "{line}: {output}");
        output
    }
}

fn printed(output: &Output) -> String {
    format!(
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    )
}
