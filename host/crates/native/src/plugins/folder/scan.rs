//! Deciding from their content which libraries arrived, went or must be refused.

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
use super::vet::Vetter;
use super::{Candidate, Changes, Fault, LIBRARY_LIMIT_BYTES};
use crate::platform::SYSTEM;
use crate::watch::{FileListing, ScanRequest, StopSignal, WatchHandler};

/// A damaged file is most often still being written, so it is reported only once it has stayed so for this long.
const PATIENCE_WITH_DAMAGE: Duration = Duration::from_millis(450);
/// How often a file that changes while it is read is read again before it is left for the next look.
const READ_ATTEMPTS: usize = 3;

pub(super) type ExtraFolders = Arc<Mutex<Vec<PathBuf>>>;

pub(super) struct Scanner {
    folder: PathBuf,
    pub(super) extra_folders: ExtraFolders,
    copies: CopyStore,
    vetter: Vetter,
    files: BTreeMap<PathBuf, History>,
    folder_is_unreadable: bool,
    needs_rescan: bool,
}

/// What is known of one path.
#[derive(Default)]
struct History {
    /// The metadata at the last reading, unless that must be repeated.
    stamp: Option<FileStamp>,
    /// The content that last arrived.
    arrived: Option<u128>,
    /// The last refusal, while it stands.
    refused: Option<Grounds>,
    /// Damaged content that has not been reported yet, and when it was first seen.
    damaged: Option<(u128, Instant)>,
}

/// What must change for a refusal to be made again.
#[derive(PartialEq)]
enum Grounds {
    Content(u128),
    Circumstance(String),
}

impl History {
    /// `content` is the hash of what was read, if anything was.
    fn refuse(&mut self, path: &Path, content: Option<u128>, fault: Fault, changes: &mut Changes) {
        let grounds = match content {
            Some(hash) if fault.code != Code::LibraryUnreadable => Grounds::Content(hash),
            _ => Grounds::Circumstance(fault.diagnostic.to_string()),
        };
        if self.refused.as_ref() != Some(&grounds) {
            self.refused = Some(grounds);
            changes.refused.push(fault.of(path));
        }
    }
}

impl Scanner {
    pub(super) fn new(folder: PathBuf, copies: CopyStore, vetter: Vetter) -> Self {
        let (extra_folders, files) = Default::default();
        Self { folder, extra_folders, copies, vetter, files, folder_is_unreadable: false, needs_rescan: false }
    }

    fn folders(&self) -> Vec<PathBuf> {
        let extra_folders = self.extra_folders.lock().unwrap_or_else(PoisonError::into_inner);
        extra_folders.iter().chain([&self.folder]).cloned().collect()
    }

    /// Fails with a folder that cannot be listed.
    fn libraries(&self) -> Result<BTreeSet<PathBuf>, (PathBuf, io::Error)> {
        let mut all = BTreeSet::new();
        for folder in self.folders() {
            all.append(&mut list_libraries(&folder).map_err(|error| (folder, error))?);
        }
        Ok(all)
    }

    /// Reads a file if it may have changed, and copies it if it is new and looks like a plugin.
    fn examine(&mut self, path: &Path, request: &ScanRequest<'_>, changes: &mut Changes) -> Option<Candidate> {
        let history = self.files.entry(path.to_owned()).or_default();
        if let Some(system) = system_of(path).filter(|&system| system != SYSTEM) {
            history.refuse(path, None, other_system(system), changes);
            return None;
        }
        if history.stamp.is_some()
            && history.stamp == FileStamp::of(path)
            && !request.is_forced
            && !request.has_event_for(path)
        {
            return None;
        }
        history.stamp = None;
        let bytes = match read_at_rest(path) {
            Reading::Done(stamp, bytes) => {
                history.stamp = Some(stamp);
                bytes
            }
            Reading::Failed(error) => {
                // On Windows a writer can keep readers out, and no event comes when it lets go.
                self.needs_rescan |= matches!(error, ReadError::Io(_));
                history.refuse(path, None, unreadable(&error), changes);
                return None;
            }
            Reading::BrokenLink => {
                changes.gone.extend(history.arrived.take().map(|_| path.to_owned()));
                let fault = Fault::new(
                    Code::LibraryUnreadable,
                    diagnostic!("this link leads to no file").help("repair or remove it"),
                );
                history.refuse(path, None, fault, changes);
                return None;
            }
            Reading::Moving => {
                self.needs_rescan = true;
                return None;
            }
        };
        let hash = content_hash(&bytes);
        let damaged_since = history.damaged.take().filter(|&(damaged, _)| damaged == hash).map(|(_, since)| since);
        if history.arrived == Some(hash) {
            history.refused = None;
            return None;
        }
        if history.refused == Some(Grounds::Content(hash)) {
            return None;
        }
        let fault = match Candidate::new(path, &bytes, hash, &mut self.copies) {
            Ok(candidate) => return Some(candidate),
            Err(fault) => fault,
        };
        let since = damaged_since.unwrap_or_else(Instant::now);
        if fault.code == Code::LibraryDamaged && !request.is_forced && since.elapsed() < PATIENCE_WITH_DAMAGE {
            history.damaged = Some((hash, since));
            history.stamp = None;
            self.needs_rescan = true;
        } else {
            history.refuse(path, Some(hash), fault, changes);
        }
        None
    }

    fn take_verdict(&mut self, candidate: Candidate, verdict: Result<(), Fault>, changes: &mut Changes) {
        let history = self.files.entry(candidate.path.clone()).or_default();
        match verdict {
            Ok(()) => {
                history.arrived = Some(candidate.hash);
                history.refused = None;
                changes.arrived.push(candidate);
            }
            Err(fault) => history.refuse(&candidate.path, Some(candidate.hash), fault, changes),
        }
    }

    /// Runs a process on each core. Once `stop` is raised, the remaining candidates get no verdict.
    fn vet_all(&self, candidates: &[Candidate], stop: &StopSignal) -> Vec<OnceLock<Result<(), Fault>>> {
        let verdicts: Vec<_> = candidates.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < candidates.len() && !stop.is_raised()) {
                verdicts[index].get_or_init(|| self.vetter.vet(&candidates[index], stop));
            }
        };
        thread::scope(|scope| {
            for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(candidates.len()) {
                // Without another thread, this one does it all.
                let _ = thread::Builder::new().name("vetter".to_owned()).spawn_scoped(scope, work);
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
    }

    fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Changes> {
        let mut changes =
            Changes { noticed: request.noticed, arrived: Vec::new(), refused: Vec::new(), gone: Vec::new() };
        let listing = self.libraries();
        let reported = std::mem::replace(&mut self.folder_is_unreadable, listing.is_err());
        self.needs_rescan = listing.is_err();
        let paths = match listing {
            Ok(paths) => paths,
            // Nothing is known to be gone, so what runs stays.
            Err((folder, error)) => {
                let cause =
                    diagnostic!("cannot list the plugins: {error}").help("make this a folder that you may read");
                changes.refused.push(Fault::new(Code::LibraryUnreadable, cause).of(&folder));
                return (!reported).then_some(changes);
            }
        };
        let absent = self.files.extract_if(.., |path, _| !paths.contains(path));
        changes.gone.extend(absent.filter_map(|(path, history)| history.arrived.map(|_| path)));
        // Copying all before vetting any makes the batch a picture of one moment.
        let until_stopped = paths.iter().take_while(|_| !request.stop.is_raised());
        let candidates: Vec<Candidate> =
            until_stopped.filter_map(|path| self.examine(path, request, &mut changes)).collect();
        let verdicts = self.vet_all(&candidates, request.stop).into_iter().map_while(OnceLock::into_inner);
        for (candidate, verdict) in candidates.into_iter().zip(verdicts) {
            self.take_verdict(candidate, verdict, &mut changes);
        }
        changes.gone.sort();
        changes.refused.sort_by(|one, other| one.path.cmp(&other.path));
        (changes.arrived.len() + changes.refused.len() + changes.gone.len() > 0).then_some(changes)
    }

    fn needs_rescan(&self) -> bool {
        self.needs_rescan
    }
}

enum Reading {
    Done(FileStamp, Vec<u8>),
    Failed(ReadError),
    BrokenLink,
    /// The file changed or went while it was read.
    Moving,
}

fn read_at_rest(path: &Path) -> Reading {
    for _ in 0..READ_ATTEMPTS {
        let stamp = match path.metadata() {
            Ok(metadata) => FileStamp::from(&metadata),
            Err(_) if path.is_symlink() => return Reading::BrokenLink,
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            Err(error) => return Reading::Failed(error.into()),
        };
        let bytes = read_bytes(path, LIBRARY_LIMIT_BYTES);
        if FileStamp::of(path) == Some(stamp) {
            return bytes.map_or_else(Reading::Failed, |bytes| Reading::Done(stamp, bytes));
        }
    }
    Reading::Moving
}

pub(super) fn unreadable(error: &ReadError) -> Fault {
    let fix = match error {
        ReadError::Io(_) => "check its permissions, and that no other program holds it",
        ReadError::NotAFile => "rename or remove it",
        ReadError::TooLarge { .. } => "strip its debug information, or move its data into assets",
    };
    Fault::new(Code::LibraryUnreadable, diagnostic!("cannot read the library: {error}").help(fix))
}
