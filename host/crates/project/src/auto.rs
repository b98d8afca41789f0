//! Builds a game's plugins whenever a source file is saved.

use std::io;
use std::path::Path;
use std::time::Duration;

use kumiki_native::watch::{FileListing, FlushHandle, FolderWatch, ScanRequest, WatchHandler};

use crate::builder::{BuildFailure, Builder};
use crate::c_plugins::INCLUDE;
use crate::cargo::Cargo;
use crate::error::cannot;
use crate::sources::{ROOT_SOURCES, Sources, is_temp_file, list_game_files};
use crate::{BuildReport, PLUGINS, ProjectError};

type Outcome = Result<BuildReport, ProjectError>;

/// Builds a game's plugins on a background thread when their content changes. Dropping it stops a running build.
pub struct AutoBuilder {
    /// An error if the thread could not be spawned; [`Self::build_now`] reports that.
    watch: io::Result<FolderWatch<Outcome>>,
    errors: Vec<BuildFailure>,
}

impl AutoBuilder {
    /// Starts watching the game in `dir`. The first build happens after the first save, or on [`Self::build_now`].
    ///
    /// `watcher` is flushed whenever new libraries are in place.
    pub fn start(dir: &Path, watcher: FlushHandle) -> Self {
        Self::start_with(Cargo::for_game(dir), Some(watcher))
    }

    /// Like [`Self::start`], but the first build does not wait for a save, as for a mod that is added during play.
    pub fn start_building(dir: &Path, watcher: FlushHandle) -> Self {
        Self::start_watch(SourceHandler {
            is_build_pending: true,
            ..SourceHandler::new(Cargo::for_game(dir), Some(watcher))
        })
    }

    pub(crate) fn start_with(cargo: Cargo, watcher: Option<FlushHandle>) -> Self {
        Self::start_watch(SourceHandler::new(cargo, watcher))
    }

    fn start_watch(handler: SourceHandler) -> Self {
        Self { watch: FolderWatch::start("plugin builder", handler), errors: Vec::new() }
    }

    /// The oldest build result not yet delivered. If there is none, this neither blocks nor allocates.
    pub fn poll(&mut self) -> Option<Result<BuildReport, ProjectError>> {
        self.watch.as_ref().ok()?.poll().inspect(|outcome| self.update_errors(outcome))
    }

    /// Scans now and builds if needed. Returns all undelivered build results, oldest first.
    pub fn build_now(&mut self) -> Vec<Result<BuildReport, ProjectError>> {
        let outcomes = match &self.watch {
            Ok(watch) => watch.scan_now(),
            Err(error) => vec![Err(cannot("start a thread to watch", Path::new(PLUGINS))(error.kind().into()))],
        };
        outcomes.iter().for_each(|outcome| self.update_errors(outcome));
        outcomes
    }

    /// The errors that remain after the delivered builds. If a build failed as a whole, its error's `plugin` is empty.
    pub fn errors(&self) -> &[BuildFailure] {
        &self.errors
    }

    fn update_errors(&mut self, outcome: &Outcome) {
        match outcome {
            Ok(report) => self.errors.clone_from(&report.unresolved),
            Err(error) => {
                self.errors.retain(|it| !it.plugin.is_empty());
                self.errors.insert(0, BuildFailure { plugin: String::new(), message: error.to_string() });
            }
        }
    }
}

struct SourceHandler {
    builder: Builder,
    watcher: Option<FlushHandle>,
    is_build_pending: bool,
}

impl SourceHandler {
    fn new(cargo: Cargo, watcher: Option<FlushHandle>) -> Self {
        Self { builder: Builder::new(Cargo { in_background: true, ..cargo }), watcher, is_build_pending: false }
    }
}

impl WatchHandler for SourceHandler {
    type Report = Outcome;
    /// Short, because every save waits for it, and a save that comes during the build only causes another.
    const DEBOUNCE: Duration = Duration::from_millis(5);

    fn listing(&self) -> FileListing {
        list_game_files(self.builder.game())
    }

    fn is_relevant(&self, path: &Path) -> bool {
        let Some(name) = path.file_name() else { return false };
        // The game's own folder also holds logs, screenshots and saves.
        let is_at_top = path.parent() == Some(self.builder.game());
        if is_at_top {
            let is_header = path.extension().is_some_and(|it| it == "h" || it == "hpp");
            is_header || name == PLUGINS || name == INCLUDE || ROOT_SOURCES.iter().any(|source| name == *source)
        } else {
            !is_temp_file(name)
        }
    }

    fn scan(&mut self, request: &ScanRequest<'_>) -> Option<Outcome> {
        self.is_build_pending = false;
        let sources = Sources::read(self.builder.game());
        let forgotten = self.builder.forget_absent(&sources).map(Ok);
        let outcome = self.builder.is_due(&sources).then(|| self.builder.build(sources, request.stop)).or(forgotten)?;
        // The caller of a forced build rescans the libraries next anyway.
        if !request.is_forced && outcome.as_ref().is_ok_and(|report| !report.published.is_empty()) {
            self.watcher.iter().for_each(FlushHandle::flush);
        }
        Some(outcome)
    }

    fn needs_rescan(&self) -> bool {
        self.is_build_pending
    }
}
