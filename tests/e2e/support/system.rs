//! What Linux tells about the processes that a test has started, and the files that they leave.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::run;

/// Polls until `is_done`. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !is_done() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The value of one line of a process's status, such as `State`, unless the process is gone.
pub fn status(process: u32, key: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.split_whitespace().next()?.into()))
}

/// In a container there may be nobody to reap an orphan, so a zombie counts as ended.
pub fn has_ended(process: u32) -> bool {
    status(process, "State").is_none_or(|state| state == "Z")
}

#[track_caller]
pub fn only_child(parent: u32) -> u32 {
    let all = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let children: Vec<u32> = all.filter(|&process| status(process, "PPid") == Some(parent.to_string())).collect();
    let [child] = children[..] else { panic!("expected one child: {children:?}") };
    child
}

/// A negative `target` is a process group.
#[track_caller]
pub fn signal(name: &str, target: impl Into<i64>) {
    run(Command::new("sh").arg("-c").arg(format!("kill -s {name} -- {}", target.into()))).success();
}

/// Every file and folder under `folder`, sorted.
pub fn tree(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut all: Vec<PathBuf> = entries.flat_map(|path| tree(&path).into_iter().chain([path])).collect();
    all.sort();
    all
}

/// The private copies of libraries under a game's temporary folder.
pub fn private_copies(temporary: &Path) -> Vec<PathBuf> {
    tree(temporary).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "so")).collect()
}
