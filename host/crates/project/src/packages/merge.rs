//! Merges a plugin's new version into a game's copy of it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::package::Files;

pub(super) struct Merged {
    pub(super) files: Files,
    /// The files that the user must look at, each with what happened to it.
    pub(super) conflicts: Vec<(PathBuf, &'static str)>,
}

/// `base` is the version that the game's copy, `ours`, started as.
pub(super) fn merge(base: &Files, ours: &Files, theirs: &Files) -> Merged {
    let mut merged = Merged { files: ours.clone(), conflicts: Vec::new() };
    for path in base.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
        // A checkout on Windows changes the line ends, which is no edit.
        let [old, own, new] = [base, ours, theirs].map(|files| files.get(path).map(|it| with_unix_line_ends(it)));
        let has_crlf = own.as_ref() != ours.get(path);
        let mut write = |path: &PathBuf, content: Vec<u8>| {
            let text = str::from_utf8(&content).ok().filter(|_| has_crlf).map(|text| text.replace('\n', "\r\n"));
            merged.files.insert(path.clone(), text.map_or(content, String::into_bytes));
        };
        let conflict = match (own, new) {
            (own, new) if own == new || old == new => None,
            (own, None) if own == old => merged.files.remove(path).and(None),
            (_, None) => Some("you edited it and the new version removes it; it is kept"),
            (own, Some(_)) if own == old => {
                write(path, if has_crlf { with_unix_line_ends(&theirs[path]) } else { theirs[path].clone() });
                None
            }
            (None, Some(_)) => {
                write(path, theirs[path].clone());
                Some("you removed it and the new version changes it; it is back")
            }
            (Some(own), Some(new)) if is_text(&own) && is_text(&new) => {
                let outcome = diffy::merge_bytes(&old.unwrap_or_default(), &own, &new);
                let conflict = outcome
                    .is_err()
                    .then_some("you and the new version changed the same lines; choose between the marked ones");
                write(path, outcome.unwrap_or_else(|marked| marked));
                conflict
            }
            (Some(_), Some(_)) => {
                merged.files.insert(path.with_added_extension("new"), theirs[path].clone());
                Some(
                    "you and the new version both changed it; yours is kept, and the new one is beside it, ending in .new",
                )
            }
        };
        merged.conflicts.extend(conflict.map(|conflict| (path.clone(), conflict)));
    }
    merged
}

pub(super) fn with_unix_line_ends(content: &[u8]) -> Vec<u8> {
    let text = str::from_utf8(content).ok().filter(|_| is_text(content));
    text.map_or_else(|| content.to_vec(), |text| text.replace("\r\n", "\n").into_bytes())
}

fn is_text(content: &[u8]) -> bool {
    !content.contains(&0) && str::from_utf8(content).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the merged file, and whether it has a conflict.
    fn merged(versions: [Option<&str>; 3]) -> (Option<String>, bool) {
        let [base, ours, theirs] = versions.map(|text| Files::from_iter(text.map(|text| ("f".into(), text.into()))));
        let Merged { mut files, conflicts } = merge(&base, &ours, &theirs);
        (files.remove(&PathBuf::from("f")).map(|it| String::from_utf8(it).unwrap()), !conflicts.is_empty())
    }

    #[test]
    fn each_side_keeps_its_changes() {
        let old = Some("a\nb\nc\nd\n");
        for (versions, expected) in [
            ([old, Some("A\nb\nc\nd\n"), Some("a\nb\nc\nD\n")], (Some("A\nb\nc\nD\n"), false)),
            ([old, Some("A\r\nb\r\nc\r\nd\r\n"), Some("a\nb\nc\nD\n")], (Some("A\r\nb\r\nc\r\nD\r\n"), false)),
            ([old, Some("a\r\nb\r\nc\r\nd\r\n"), None], (None, false)),
            ([old, None, old], (None, false)),
            ([None, Some("mine"), None], (Some("mine"), false)),
            ([None, None, Some("new")], (Some("new"), false)),
            ([old, Some("mine"), None], (Some("mine"), true)),
            ([old, None, Some("new")], (Some("new"), true)),
            ([Some("\0"), Some("\0mine"), Some("\0new")], (Some("\0mine"), true)),
        ] {
            assert_eq!(merged(versions), (expected.0.map(String::from), expected.1), "{versions:?}");
        }
    }

    #[test]
    fn a_conflict_holds_both_versions() {
        for base in [None, Some("old\n")] {
            let (text, has_conflict) = merged([base, Some("mine\n"), Some("new\n")]);
            let text = text.unwrap();
            assert!(has_conflict && ["<<<<<<<", "mine\n", "new\n"].iter().all(|part| text.contains(part)), "{text}");
        }
    }
}
