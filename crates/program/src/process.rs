//! Starts other programs without ever hanging on them.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub struct Finished {
    pub code: i32,
    pub output: Vec<u8>,
}

/// `None` if the program is missing, was killed, or took longer than `limit`.
pub fn run(command: &mut Command, input: Vec<u8>, limit: Duration) -> Option<Finished> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut stdin, mut stdout) = (child.stdin.take()?, child.stdout.take()?);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || stdin.write_all(&input));
    thread::spawn(move || {
        let mut output = Vec::new();
        sender.send(stdout.read_to_end(&mut output).map(|_| output))
    });
    let output = receiver.recv_timeout(limit).ok().and_then(Result::ok);
    if output.is_none() {
        child.kill().ok();
    }
    Some(Finished { code: child.wait().ok()?.code()?, output: output? })
}

/// Starts this program again, to go on with slow work after a hook has returned.
pub fn detach(folder: &Path, arguments: &[&str]) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).process_group(0);
    if let Ok(mut child) =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    {
        thread::spawn(move || child.wait());
    }
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join(name))
        .find(|path| path.is_absolute() && path.is_file())
}
