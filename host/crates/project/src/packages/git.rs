//! Fetches a repository with the user's `git`, so that their keys and proxies apply. None of its code runs.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use kumiki_base::{Result, diagnostic};

/// Git's other transports run a program that the URL names.
const PROTOCOLS: &str = "file:git:http:https:ssh";
/// These are set when the engine runs in a hook, and would point git at the user's own repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// Checks out `rev` in the empty `folder`, and returns its commit.
pub(super) fn fetch(url: &str, rev: Option<&str>, folder: &Path) -> Result<String> {
    let git =
        |arguments: &[&str]| run(folder, arguments).map_err(|cause| cause.replace(url, &without_credentials(url)));
    git(&["clone", "--quiet", "--no-checkout", "--template=", "--", url, "."])
        .map_err(|cause| diagnostic!("{cause}"))?;
    let rev = rev.unwrap_or("HEAD");
    let resolve = |name: String| git(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
    let commit = resolve(format!("origin/{rev}")).or_else(|_| resolve(rev.to_owned())).map_err(|_| match rev {
        "HEAD" => diagnostic!("the repository has no commit on its default branch")
            .help("commit the plugin, or name a branch with --rev"),
        _ => diagnostic!("the repository has no branch, tag or commit {rev:?}"),
    })?;
    git(&["checkout", "--quiet", "--force", "--detach", &commit, "--"]).map_err(|cause| diagnostic!("{cause}"))?;
    Ok(commit)
}

fn run(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.hooksPath=/dev/null", "-c", "core.autocrlf=false"]).args(arguments);
    git.current_dir(folder).env("GIT_ALLOW_PROTOCOL", PROTOCOLS).stdin(Stdio::null());
    let output =
        REPOSITORY_VARIABLES.iter().fold(&mut git, Command::env_remove).output().map_err(|error| {
            match error.kind() {
                io::ErrorKind::NotFound => "git is not on the PATH; install it from https://git-scm.com".to_owned(),
                _ => format!("cannot run git: {error}"),
            }
        })?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(format!("git says: {}", text(&output.stderr))) }
}

/// Removes a password or a token, which must reach neither the log nor a file that is committed.
pub(super) fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    match rest.split('/').next().and_then(|authority| authority.rfind('@')) {
        Some(end) if scheme.to_ascii_lowercase().starts_with("http") => format!("{scheme}://{}", &rest[end + 1..]),
        Some(end) => format!("{scheme}://{}{}", rest[..end].split(':').next().unwrap_or_default(), &rest[end..]),
        None => url.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_removed_from_a_url_and_a_login_name_stays() {
        for (url, shown) in [
            ("https://me:p@ss@example.com/a@b.git", "https://example.com/a@b.git"),
            ("HTTPS://token@example.com/a", "HTTPS://example.com/a"),
            ("ssh://git:secret@example.com/a", "ssh://git@example.com/a"),
            ("git@example.com:a.git", "git@example.com:a.git"),
            ("file:///home/a@b", "file:///home/a@b"),
        ] {
            assert_eq!(without_credentials(url), shown);
        }
    }
}
