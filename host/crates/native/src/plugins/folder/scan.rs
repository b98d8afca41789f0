//! Scans the plugin folders, and decides from file content which libraries are accepted, removed or refused.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use kumiki_base::files::{FileStamp, ReadError, content_hash, read_bytes};
use kumiki_base::{Code, diagnostic};

use super::inspect::other_system;
use super::listing::{list_libraries, system_of};
use super::private_copy::CopyStore;
use super::validate::Validator;
use super::{Candidate, Changes, LIBRARY_LIMIT_BYTES, RefusalCause};
use crate::platform::SYSTEM;
use crate::watch::{FileListing, ScanRequest, StopSignal, WatchHandler};

/// A damaged file is usually still being written, so it is reported only after it has stayed the same for this long.
const DAMAGE_GRACE_PERIOD: Duration = Duration::from_millis(450);
/// How many times to try reading a file that keeps changing, before leaving it for the next scan.
const READ_ATTEMPTS: usize = 3;

pub(super) type ExtraFolders = Arc<Mutex<Vec<PathBuf>>>;

pub(super) struct Scanner {
    folder: PathBuf,
    pub(super) extra_folders: ExtraFolders,
    copies: CopyStore,
    validator: Validator,
    files: BTreeMap<PathBuf, FileState>,
    folder_is_unreadable: bool,
    needs_rescan: bool,
}

/// What is known of one path.
#[derive(Default)]
struct FileState {
    /// The metadata at the last read, or `None` if the file must be read again.
    stamp: Option<FileStamp>,
    /// The hash of the content that was last accepted.
    accepted: Option<u128>,
    /// The last refusal, while it still applies.
    refused: Option<RefusalKey>,
    /// Damaged content that has not been reported yet, and when it was first seen.
    damaged: Option<(u128, Instant)>,
    /// The files that it may link, as they were when it was last validated.
    companions: Vec<(PathBuf, Option<FileStamp>)>,
}

/// Identifies a refusal, which is reported again only if its key changes.
#[derive(PartialEq)]
enum RefusalKey {
    Content(u128),
    Message(String),
}

impl FileState {
    /// `content` is the hash of what was read, if anything was.
    fn refuse(&mut self, path: &Path, content: Option<u128>, cause: RefusalCause, changes: &mut Changes) {
        let key = match content {
            Some(hash) if cause.code != Code::LibraryUnreadable => RefusalKey::Content(hash),
            _ => RefusalKey::Message(cause.diagnostic.to_string()),
        };
        if self.refused.as_ref() != Some(&key) {
            self.refused = Some(key);
            changes.refused.push(cause.of(path));
        }
    }
}

impl Scanner {
    pub(super) fn new(folder: PathBuf, copies: CopyStore, validator: Validator) -> Self {
        let (extra_folders, files) = Default::default();
        Self { folder, extra_folders, copies, validator, files, folder_is_unreadable: false, needs_rescan: false }
    }

    fn folders(&self) -> Vec<PathBuf> {
        let extra_folders = self.extra_folders.lock().unwrap_or_else(PoisonError::into_inner);
        extra_folders.iter().chain([&self.folder]).cloned().collect()
    }

    /// An error has the folder that could not be listed.
    fn libraries(&self) -> Result<BTreeSet<PathBuf>, (PathBuf, io::Error)> {
        let mut all = BTreeSet::new();
        for folder in self.folders() {
            all.append(&mut list_libraries(&folder).map_err(|error| (folder, error))?);
        }
        Ok(all)
    }

    /// Reads a file if it may have changed, and copies it if it is new and looks like a plugin.
    fn examine(&mut self, path: &Path, request: &ScanRequest<'_>, changes: &mut Changes) -> Option<Candidate> {
        let state = self.files.entry(path.to_owned()).or_default();
        if let Some(system) = system_of(path).filter(|&system| system != SYSTEM) {
            state.refuse(path, None, other_system(system), changes);
            return None;
        }
        // A library that it lacked may have arrived.
        if state.refused.is_some() && state.companions.iter().any(|(file, stamp)| FileStamp::of(file) != *stamp) {
            (state.stamp, state.refused, state.companions) = (None, None, Vec::new());
        }
        if state.stamp.is_some()
            && state.stamp == FileStamp::of(path)
            && !request.is_forced
            && !request.has_event_for(path)
        {
            return None;
        }
        state.stamp = None;
        let bytes = match read_stable(path) {
            ReadOutcome::Done(stamp, bytes) => {
                state.stamp = Some(stamp);
                bytes
            }
            ReadOutcome::Failed(error) => {
                // On Windows a writer can lock readers out, and there is no event when it releases the file.
                self.needs_rescan |= matches!(error, ReadError::Io(_));
                state.refuse(path, None, unreadable(&error), changes);
                return None;
            }
            ReadOutcome::BrokenLink => {
                changes.removed.extend(state.accepted.take().map(|_| path.to_owned()));
                let cause = RefusalCause::new(
                    Code::LibraryUnreadable,
                    diagnostic!("this link leads to no file").help("repair or remove it"),
                );
                state.refuse(path, None, cause, changes);
                return None;
            }
            ReadOutcome::Changing => {
                self.needs_rescan = true;
                return None;
            }
        };
        let hash = content_hash(&bytes);
        let damaged_since = state.damaged.take().filter(|&(damaged, _)| damaged == hash).map(|(_, since)| since);
        if state.accepted == Some(hash) {
            state.refused = None;
            return None;
        }
        if state.refused == Some(RefusalKey::Content(hash)) {
            return None;
        }
        let cause = match Candidate::new(path, &bytes, hash, &mut self.copies) {
            Ok(candidate) => return Some(candidate),
            Err(cause) => cause,
        };
        let since = damaged_since.unwrap_or_else(Instant::now);
        if cause.code == Code::LibraryDamaged && !request.is_forced && since.elapsed() < DAMAGE_GRACE_PERIOD {
            state.damaged = Some((hash, since));
            state.stamp = None;
            self.needs_rescan = true;
        } else {
            state.refuse(path, Some(hash), cause, changes);
        }
        None
    }

    fn apply_verdict(&mut self, candidate: Candidate, verdict: Result<(), RefusalCause>, changes: &mut Changes) {
        let state = self.files.entry(candidate.path.clone()).or_default();
        state.companions = candidate.companions.iter().map(|file| (file.clone(), FileStamp::of(file))).collect();
        match verdict {
            Ok(()) => {
                state.accepted = Some(candidate.hash);
                state.refused = None;
                changes.accepted.push(candidate);
            }
            Err(cause) => state.refuse(&candidate.path, Some(candidate.hash), cause, changes),
        }
    }

    /// Runs up to one validator process per core. Once `stop` is raised, the remaining candidates get no verdict.
    fn validate_all(&self, candidates: &[Candidate], stop: &StopSignal) -> Vec<OnceLock<Result<(), RefusalCause>>> {
        let verdicts: Vec<_> = candidates.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < candidates.len() && !stop.is_raised()) {
                verdicts[index].get_or_init(|| self.validator.validate(&candidates[index], stop));
            }
        };
        thread::scope(|scope| {
            for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(candidates.len()) {
                // If no thread can be spawned, this one does all the work.
                let _ = thread::Builder::new().name("validator".to_owned()).spawn_scoped(scope, work);
            }
            work();
        });
        verdicts
    }
}

impl WatchHandler for Scanner {
    type Report = Changes;
    const DEBOUNCE: Duration = Duration::from_millis(30);

    fn listing(&self) -> FileListing {
        let libraries = self.libraries().unwrap_or_default();
        FileListing {
            folders: self.folders().into_iter().filter(|folder| folder.is_dir()).collect(),
            files: libraries.into_iter().map(|path| (path.clone(), FileStamp::of(&path))).collect(),
        }
    }

    fn is_relevant(&self, path: &Path) -> bool {
        system_of(path).is_some()
            || self.files.values().flat_map(|it| &it.companions).any(|(file, _)| file.file_name() == path.file_name())
    }

    fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Changes> {
        let mut changes =
            Changes { noticed: request.noticed, accepted: Vec::new(), refused: Vec::new(), removed: Vec::new() };
        let listing = self.libraries();
        let reported = std::mem::replace(&mut self.folder_is_unreadable, listing.is_err());
        self.needs_rescan = listing.is_err();
        let paths = match listing {
            Ok(paths) => paths,
            // No library is known to have been removed, so the running plugins stay loaded.
            Err((folder, error)) => {
                let cause =
                    diagnostic!("cannot list the plugins: {error}").help("make this a folder that you may read");
                changes.refused.push(RefusalCause::new(Code::LibraryUnreadable, cause).of(&folder));
                return (!reported).then_some(changes);
            }
        };
        let absent = self.files.extract_if(.., |path, _| !paths.contains(path));
        changes.removed.extend(absent.filter_map(|(path, state)| state.accepted.map(|_| path)));
        // Copy all files before validating any, so that the batch is a consistent snapshot of the folders.
        let until_stopped = paths.iter().take_while(|_| !request.stop.is_raised());
        let candidates: Vec<Candidate> =
            until_stopped.filter_map(|path| self.examine(path, request, &mut changes)).collect();
        let verdicts = self.validate_all(&candidates, request.stop).into_iter().map_while(OnceLock::into_inner);
        for (candidate, verdict) in candidates.into_iter().zip(verdicts) {
            self.apply_verdict(candidate, verdict, &mut changes);
        }
        let is_linked = |path: &Path| self.files.values().flat_map(|it| &it.companions).any(|(file, _)| file == path);
        changes.refused.retain(|refusal| refusal.code != Code::LibraryForeign || !is_linked(&refusal.path));
        changes.removed.sort();
        changes.refused.sort_by(|one, other| one.path.cmp(&other.path));
        (changes.accepted.len() + changes.refused.len() + changes.removed.len() > 0).then_some(changes)
    }

    fn needs_rescan(&self) -> bool {
        self.needs_rescan
    }
}

enum ReadOutcome {
    Done(FileStamp, Vec<u8>),
    Failed(ReadError),
    BrokenLink,
    /// The file changed or disappeared while it was read.
    Changing,
}

fn read_stable(path: &Path) -> ReadOutcome {
    for _ in 0..READ_ATTEMPTS {
        let stamp = match path.metadata() {
            Ok(metadata) => FileStamp::from(&metadata),
            Err(_) if path.is_symlink() => return ReadOutcome::BrokenLink,
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            Err(error) => return ReadOutcome::Failed(error.into()),
        };
        let bytes = read_bytes(path, LIBRARY_LIMIT_BYTES);
        if FileStamp::of(path) == Some(stamp) {
            return bytes.map_or_else(ReadOutcome::Failed, |bytes| ReadOutcome::Done(stamp, bytes));
        }
    }
    ReadOutcome::Changing
}

pub(super) fn unreadable(error: &ReadError) -> RefusalCause {
    let fix = match error {
        ReadError::Io(_) => "check its permissions, and that no other program holds it",
        ReadError::NotAFile => "rename or remove it",
        ReadError::TooLarge { .. } => "strip its debug information, or move its data into assets",
    };
    RefusalCause::new(Code::LibraryUnreadable, diagnostic!("cannot read the library: {error}").help(fix))
}
