//! A record, in the target folder, of the sources that each local artifact was compiled from.
//!
//! Cargo relies on timestamps, and identifies a crate by its path within its workspace. So it mistakes an artifact for
//! fresh when a source was restored with an old timestamp, or when another game with the same crate name shares the
//! target folder.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use kumiki_base::files::{FileStamp, content_hash};
use kumiki_native::watch::StopSignal;

use crate::api::{API_FOLDER, uses_embedded_api};
use crate::disk::real_path;
use crate::error::cannot;
use crate::progress::Progress;
use crate::sources::{hash_files, list_crate_files};
use crate::{PLUGINS, ProjectError};

/// Cargo tags a target folder for backup tools, and for `cargo clean`, only if it created the folder itself.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// Holds a lock, so that no other game builds into the same target folder while this exists.
pub(crate) struct Fingerprints {
    folder: PathBuf,
    game: PathBuf,
    /// For a crate below this folder, an artifact that has no record counts as stale.
    guarded: PathBuf,
    _lock: File,
}

impl Fingerprints {
    /// Waits for the target folder's lock. Cargo's own would be released before the libraries are copied out.
    pub(crate) fn open(
        game: &Path,
        target_dir: &Path,
        progress: &mut Progress,
        stop: &StopSignal,
    ) -> Result<Self, ProjectError> {
        let is_new = !target_dir.exists();
        let folder = target_dir.join("kumiki-ledger");
        fs::create_dir_all(&folder).map_err(cannot("create", &folder))?;
        if is_new {
            fs::write(target_dir.join("CACHEDIR.TAG"), CACHE_TAG).map_err(cannot("write in", target_dir))?;
        }
        let lock_path = folder.join("lock");
        let lock = File::create(&lock_path).map_err(cannot("write", &lock_path))?;
        // On a file system without locks the build goes ahead, as cargo's does.
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            if stop.is_raised() {
                return Err(ProjectError::Stopped);
            }
            progress.set_activity("waiting for another build in the same target folder");
            progress.tick();
            thread::sleep(Duration::from_millis(10));
        }
        let game = real_path(game);
        // In the engine's checkout, compiling the API again would make cargo rebuild the whole engine.
        let guarded = if uses_embedded_api(&game) { game.clone() } else { game.join(PLUGINS) };
        Ok(Self { folder, game, guarded, _lock: lock })
    }

    /// Records an artifact of the cargo run that began at `started`. Returns `false` instead if the artifact is stale.
    pub(crate) fn verify_and_record(&self, artifact: &Artifact, started: SystemTime) -> Result<bool, ProjectError> {
        let entry = self.folder.join(format!("{:032x}", content_hash(artifact.file.as_os_str().as_encoded_bytes())));
        let identity = identify(&artifact.file);
        let (fingerprint, changed_meanwhile) = self.fingerprint(artifact, started);
        if artifact.is_fresh {
            let recorded = fs::read_to_string(&entry).unwrap_or_default();
            match recorded.split_once('\n') {
                Some((known, recorded_fingerprint)) if known == identity => {
                    return Ok(recorded_fingerprint == fingerprint);
                }
                _ if self.guards(&artifact.package_folder) => return Ok(false),
                _ => {}
            }
        }
        // If a source was saved during the build, it is unknown which version the compiler read.
        let fingerprint = if changed_meanwhile { "unknown" } else { &fingerprint };
        fs::write(&entry, format!("{identity}\n{fingerprint}")).map_err(cannot("write", &entry))?;
        Ok(true)
    }

    fn guards(&self, package: &Path) -> bool {
        // Resolves the parent, since the crate's own folder may be a link.
        package.parent().is_some_and(|parent| real_path(parent).starts_with(&self.guarded))
    }

    /// Returns the fingerprint of an artifact's current sources, and whether any of them changed after `started`.
    fn fingerprint(&self, artifact: &Artifact, started: SystemTime) -> (String, bool) {
        let package = &artifact.package_folder;
        let files = if artifact.is_build_script {
            [(artifact.root_source.clone(), FileStamp::of(&artifact.root_source))].into()
        } else {
            list_crate_files(package).files
        };
        let content = hash_files(package, files.keys());
        let changed = files.values().flatten().any(|stamp| stamp.changed_after(started));
        // A crate can include files from outside its folder, so its location counts. The API does not, and is shared.
        let real = real_path(package);
        let location = if real.starts_with(self.game.join(API_FOLDER)) { Path::new(API_FOLDER) } else { &real };
        (format!("{content:032x} {}", location.display()), changed)
    }
}

/// Not a [`FileStamp`], which would change each time cargo links the file into place again.
fn identify(artifact: &Path) -> String {
    format!("{:?}", artifact.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok())))
}

/// A build output of a local crate, which cargo either compiled or found up to date.
pub(crate) struct Artifact {
    pub(crate) package: String,
    pub(crate) package_folder: PathBuf,
    pub(crate) root_source: PathBuf,
    /// The shared library, if the crate makes one.
    pub(crate) file: PathBuf,
    pub(crate) is_build_script: bool,
    /// Cargo did not compile it this time.
    pub(crate) is_fresh: bool,
}
