//! Building whenever a source is saved.

use std::io;
use std::path::Path;
use std::time::Duration;

use kumiki_native::watch::{FolderWatch, Follower, Look, Nudge, Survey};

use crate::builder::{BuildFailure, Builder};
use crate::cargo::Cargo;
use crate::error::cannot;
use crate::sources::{Sources, is_scratch, survey_game};
use crate::{BuildReport, MANIFEST, PLUGINS, ProjectError};

type Outcome = Result<BuildReport, ProjectError>;

/// Builds a game's crates on a background thread when their content changes. Dropping it stops a running build.
pub struct AutoBuilder {
    /// An error if the system had no thread to give; [`Self::settle`] reports that.
    watch: io::Result<FolderWatch<Outcome>>,
    errors: Vec<BuildFailure>,
}

impl AutoBuilder {
    /// Starts following the game in `dir`. The first build comes with the first save, or with [`Self::settle`].
    ///
    /// `watcher` is nudged whenever new libraries are in place.
    pub fn start(dir: &Path, watcher: Nudge) -> Self {
        Self::start_with(Cargo::for_game(dir), Some(watcher))
    }

    /// The same with a first build that nothing has to ask for, as for a mod that comes during play.
    pub fn start_building(dir: &Path, watcher: Nudge) -> Self {
        Self::follow(SourceFollower { owes_build: true, ..SourceFollower::new(Cargo::for_game(dir), Some(watcher)) })
    }

    pub(crate) fn start_with(cargo: Cargo, watcher: Option<Nudge>) -> Self {
        Self::follow(SourceFollower::new(cargo, watcher))
    }

    fn follow(follower: SourceFollower) -> Self {
        Self { watch: FolderWatch::start("plugin builder", follower), errors: Vec::new() }
    }

    /// The oldest build not yet delivered. Without one, it neither blocks nor allocates.
    pub fn poll(&mut self) -> Option<Result<BuildReport, ProjectError>> {
        self.watch.as_ref().ok()?.poll().inspect(|outcome| self.note(outcome))
    }

    /// Looks now, builds if that is due, and returns all the builds not yet delivered, oldest first.
    pub fn settle(&mut self) -> Vec<Result<BuildReport, ProjectError>> {
        let outcomes = match &self.watch {
            Ok(watch) => watch.look_now(),
            Err(error) => vec![Err(cannot("start a thread to watch", Path::new(PLUGINS))(error.kind().into()))],
        };
        outcomes.iter().for_each(|outcome| self.note(outcome));
        outcomes
    }

    /// What stands after the builds that were delivered. The error of one that failed as a whole names no plugin.
    pub fn errors(&self) -> &[BuildFailure] {
        &self.errors
    }

    fn note(&mut self, outcome: &Outcome) {
        match outcome {
            Ok(report) => self.errors.clone_from(&report.standing),
            Err(error) => {
                self.errors.retain(|it| !it.plugin.is_empty());
                self.errors.insert(0, BuildFailure { plugin: String::new(), message: error.to_string() });
            }
        }
    }
}

struct SourceFollower {
    builder: Builder,
    watcher: Option<Nudge>,
    owes_build: bool,
}

impl SourceFollower {
    fn new(cargo: Cargo, watcher: Option<Nudge>) -> Self {
        Self { builder: Builder::new(Cargo { in_background: true, ..cargo }), watcher, owes_build: false }
    }
}

impl Follower for SourceFollower {
    type Report = Outcome;
    /// Short, because every save waits for it, and a save that comes during the build only causes another.
    const QUIET: Duration = Duration::from_millis(5);

    fn survey(&self) -> Survey {
        survey_game(self.builder.game())
    }

    fn concerns(&self, path: &Path) -> bool {
        let Some(name) = path.file_name() else { return false };
        // The game's own folder also holds logs, pictures and saves.
        let is_at_top = path.parent() == Some(self.builder.game());
        if is_at_top { name == MANIFEST || name == PLUGINS } else { !is_scratch(name) }
    }

    fn look(&mut self, look: &Look<'_>) -> Option<Outcome> {
        self.owes_build = false;
        let sources = Sources::read(self.builder.game());
        let forgotten = self.builder.forget_absent(&sources).map(Ok);
        let outcome = self.builder.is_due(&sources).then(|| self.builder.build(sources, look.stop)).or(forgotten)?;
        // Whoever has demanded the build looks at the libraries next anyway.
        if !look.demanded && outcome.as_ref().is_ok_and(|report| !report.published.is_empty()) {
            self.watcher.iter().for_each(Nudge::send);
        }
        Some(outcome)
    }

    fn is_unsettled(&self) -> bool {
        self.owes_build
    }
}
