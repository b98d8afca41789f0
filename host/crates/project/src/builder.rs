//! Building a game's plugins and putting their libraries in `plugins/`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use kumiki_base::files::{content_hash, read_bytes, write_all_atomically};
use kumiki_native::watch::StopSignal;

use crate::api::{ApiFiles, EMBEDDED_API, uses_embedded_api, write_api};
use crate::binder::{Binder, Owner, bound_by, plugin_of};
use crate::c_plugins::{CBuild, Compiler, exclude_from_workspace, plugin_name, write_database};
use crate::cargo::Cargo;
use crate::compile::{Compilation, compile};
use crate::disk::real_path;
use crate::error::cannot;
use crate::fingerprints::Fingerprints;
use crate::progress::Progress;
use crate::scaffold::create_workspace_if_absent;
use crate::sources::Sources;
use crate::workspace::{Member, Workspace};
use crate::{MANIFEST, MOD_FILE, PLUGINS, ProjectError, licenses, require_game};

/// The outcome of a build. Its failures have been printed on standard error already.
#[derive(Debug, Default)]
pub struct BuildReport {
    /// The libraries in `plugins/` that got new content.
    pub published: Vec<PathBuf>,
    pub failures: Vec<BuildFailure>,
    /// `failures`, plus the earlier failures of crates that have not been retried since.
    pub unresolved: Vec<BuildFailure>,
    pub elapsed: Duration,
}

/// A crate that produced no library. Its previous library stays in place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildFailure {
    pub plugin: String,
    /// The compiler's errors, without color.
    pub message: String,
}

/// Builds every plugin in the game's `plugins/`, and puts each library there.
pub fn build(dir: &Path) -> Result<BuildReport, ProjectError> {
    require_game(dir)?;
    let mut builder = Builder::new(Cargo::for_game(dir));
    builder.build(Sources::read(builder.game()), &StopSignal::default())
}

/// Builds one game repeatedly, and keeps enough state to skip what has not changed.
pub(crate) struct Builder {
    cargo: Cargo,
    pub(crate) api: ApiFiles,
    /// The folder that the libraries are published to.
    pub(crate) destination: PathBuf,
    /// The cached workspace, with the hash of the manifests that it was read from.
    workspace: Option<(u128, Workspace)>,
    /// The sources of the last build, and whether that build produced a report instead of an error.
    last: Option<(Sources, bool)>,
    /// The crates that failed when they were last tried, by folder.
    failing: BTreeMap<PathBuf, BuildFailure>,
    published: BTreeMap<PathBuf, Publication>,
    binder: Binder,
}

/// The hashes of a crate's last library, and of the sources it came from.
#[derive(Clone, Copy)]
struct Publication {
    sources: u128,
    library: u128,
}

struct Crate<'a> {
    folder: &'a Path,
    member: &'a Member,
    /// The files of bindings that it includes.
    bound: BTreeSet<String>,
}

/// A library that matches the sources in `folder`.
struct Built<'a> {
    folder: &'a Path,
    file: PathBuf,
    /// It was not compiled this time.
    is_fresh: bool,
}

impl Builder {
    pub(crate) fn new(cargo: Cargo) -> Self {
        Self {
            destination: cargo.game.join(PLUGINS),
            cargo,
            api: EMBEDDED_API,
            workspace: None,
            last: None,
            failing: BTreeMap::new(),
            published: BTreeMap::new(),
            binder: Binder::default(),
        }
    }

    pub(crate) fn game(&self) -> &Path {
        &self.cargo.game
    }

    /// The crates that are linked into the plugins, as of the last build.
    pub(crate) fn linked_crates(&self) -> Result<BTreeSet<licenses::Crate>, ProjectError> {
        let (Some((_, workspace)), Some((sources, _))) = (&self.workspace, &self.last) else {
            return Ok(BTreeSet::new());
        };
        let members = sources.crates.keys().filter_map(|folder| workspace.member_at(folder));
        self.cargo.linked_crates(&Vec::from_iter(members.filter(|it| it.is_cdylib).map(|it| it.id.as_str())))
    }

    /// Whether the last build knew of a crate that makes this plugin.
    pub(crate) fn has_crate_for(&self, plugin: &str) -> bool {
        self.workspace.as_ref().is_some_and(|(_, workspace)| workspace.plugin_named(plugin).is_some())
    }

    pub(crate) fn is_due(&self, sources: &Sources) -> bool {
        match &self.last {
            None => true,
            // Even removing a folder can be the fix.
            Some((last, false)) => last != sources,
            Some(_) => sources.folders().any(|folder| self.has_changed(folder, sources)),
        }
    }

    fn has_changed(&self, folder: &Path, sources: &Sources) -> bool {
        let Some((last, true)) = &self.last else { return true };
        last.workspace_manifest != sources.workspace_manifest || last.hash_of(folder) != sources.hash_of(folder)
    }

    pub(crate) fn build(&mut self, sources: Sources, stop: &StopSignal) -> Result<BuildReport, ProjectError> {
        let mut progress = Progress::new();
        let result = self.prepare(&sources, &mut progress, stop).and_then(|workspace| {
            let result = self.build_plugins(workspace.as_ref(), &sources, &mut progress, stop);
            self.workspace = workspace.map(|workspace| (sources.all_manifests, workspace));
            result
        });
        let result = result.map_err(|error| explain(error, &sources));
        self.last = Some((sources, result.is_ok()));
        result.map(|report| BuildReport { unresolved: self.unresolved(), ..report })
    }

    /// Forgets removed crates, so that one that is added again is built and published like a new one. Returns a report
    /// if that cleared a failure.
    pub(crate) fn forget_absent(&mut self, sources: &Sources) -> Option<BuildReport> {
        self.published.retain(|folder, _| sources.hash_of(folder).is_some());
        if let Some((last, true)) = &mut self.last {
            last.crates.retain(|folder, _| sources.crates.contains_key(folder));
            last.c_plugins.retain(|folder, _| sources.c_plugins.contains_key(folder));
        }
        let gone = self.failing.extract_if(.., |folder, _| sources.hash_of(folder).is_none()).count();
        (gone > 0).then(|| BuildReport { unresolved: self.unresolved(), ..BuildReport::default() })
    }

    fn unresolved(&self) -> Vec<BuildFailure> {
        self.failing.values().cloned().collect()
    }

    fn fail(&mut self, folder: &Path, failure: BuildFailure) -> BuildFailure {
        self.failing.insert(folder.to_owned(), failure.clone());
        failure
    }

    /// A game without crates needs no workspace, and no cargo.
    fn prepare(
        &mut self,
        sources: &Sources,
        progress: &mut Progress,
        stop: &StopSignal,
    ) -> Result<Option<Workspace>, ProjectError> {
        let has_crates = !sources.crates.is_empty();
        has_crates.then(|| create_workspace_if_absent(self.game())).transpose()?;
        if !sources.c_plugins.is_empty() || has_crates && uses_embedded_api(self.game()) {
            write_api(self.game(), self.api)?;
        }
        exclude_from_workspace(self.game(), sources.c_plugins.keys())?;
        match self.workspace.take() {
            Some((manifests, workspace)) if manifests == sources.all_manifests => Ok(Some(workspace)),
            _ if !has_crates => Ok(None),
            _ => {
                let mut workspace = Workspace::describe(&self.cargo, progress, stop)?;
                let is_default = real_path(&workspace.target_dir) == real_path(&self.game().join("target"));
                if is_default && self.cargo.target_dir.is_none() && uses_embedded_api(self.game()) {
                    workspace.target_dir = self.cargo.share_target_dir().unwrap_or(workspace.target_dir);
                }
                Ok(Some(workspace))
            }
        }
    }

    fn build_plugins(
        &mut self,
        workspace: Option<&Workspace>,
        sources: &Sources,
        progress: &mut Progress,
        stop: &StopSignal,
    ) -> Result<BuildReport, ProjectError> {
        let mut report = BuildReport::default();
        if sources.folders().next().is_none() {
            return Ok(report);
        }
        let game = self.game().to_owned();
        let compiler = Compiler { game: &game, profile: self.cargo.profile, in_background: self.cargo.in_background };
        if !sources.c_plugins.is_empty() && compiler.profile == "dev" {
            write_database(&compiler, sources.c_plugins.keys())?;
        }
        let is_wanted = |folder: &Path| !self.failing.contains_key(folder) || self.has_changed(folder, sources);
        let mut c_build = CBuild::new(compiler, sources.c_plugins.keys(), is_wanted);
        let crates = workspace.map(|it| self.select(it, sources, &mut report.failures)).unwrap_or_default();
        for failure in &report.failures {
            progress.print(&format!("error: {}", failure.message));
        }
        // Asking cargo would delay each edit of a C plugin that no crate has bindings of.
        let needs_cargo = sources.c_plugins.is_empty()
            || sources.crates.keys().any(|folder| self.has_changed(folder, sources))
            || crates.iter().flat_map(|it| &it.bound).any(|file| c_build.owner(plugin_of(file)).is_some());
        let folders = self.library_folders();
        // The target folder stays locked until the libraries have been read.
        let (mut built, _fingerprints) = match workspace.filter(|_| needs_cargo && !crates.is_empty()) {
            Some(workspace) => {
                let fingerprints = Fingerprints::open(&game, &workspace.target_dir, progress, stop)?;
                let ids: Vec<&str> = crates.iter().map(|plugin| plugin.member.id.as_str()).collect();
                let compilation =
                    compile(&self.cargo, &ids, &fingerprints, progress, stop, |compilation, progress| {
                        // Bindings are made from the libraries for this system, which were built before.
                        if self.cargo.is_for_web {
                            return Ok(false);
                        }
                        let owner =
                            |name: &str| match workspace.plugin_named(name).map(|it| compilation.library_of(&it.id)) {
                                Some(library) => library.map_or(Owner::Failing, |it| Owner::Built(it.file.clone())),
                                None => Owner::prebuilt(name, &folders),
                            };
                        c_build.run(&mut self.binder, owner, progress, stop)?;
                        let mut wanted = crates.iter().flat_map(|it| it.bound.iter().map(|file| (it.folder, file)));
                        wanted.try_fold(false, |changed, (folder, file)| {
                            let owner = c_build.owner(plugin_of(file)).unwrap_or_else(|| owner(plugin_of(file)));
                            Ok(self.binder.write(folder, file, &owner)? || changed)
                        })
                    })?;
                compilation.print(self.last.is_none(), progress);
                (self.sort_out(&crates, &compilation, &mut report.failures), Some(fingerprints))
            }
            None => {
                c_build.run(&mut self.binder, |name| Owner::prebuilt(name, &folders), progress, stop)?;
                (Vec::new(), None)
            }
        };
        for (folder, compiled) in c_build.compiled {
            (!compiled.output.is_empty()).then(|| progress.print(compiled.output.trim_end()));
            match compiled.library {
                Some(file) => built.push(Built { folder, file, is_fresh: compiled.is_fresh }),
                None => report.failures.push(self.fail(folder, compiled.failure(folder))),
            }
        }
        report.published = self.publish(&built, sources)?;
        report.elapsed = progress.elapsed();
        progress.print(&summary(&report));
        Ok(report)
    }

    /// Returns the crates' libraries, and records the failures of the others.
    fn sort_out<'a>(
        &mut self,
        crates: &[Crate<'a>],
        compilation: &Compilation,
        failures: &mut Vec<BuildFailure>,
    ) -> Vec<Built<'a>> {
        let mut built = Vec::new();
        for &Crate { folder, member, .. } in crates {
            if let Some(artifact) = compilation.library_of(&member.id) {
                built.push(Built { folder, file: artifact.file.clone(), is_fresh: artifact.is_fresh });
            } else {
                let is_dependency =
                    |id: &str| crates.iter().all(|other| other.member.id != id || other.member.is_shared);
                let message = compilation.errors_of(&member.id, is_dependency);
                failures.push(self.fail(folder, BuildFailure { plugin: member.name.clone(), message }));
            }
        }
        built
    }

    /// Where the libraries without a crate here are: beside the others and, for a mod, in the game around it.
    fn library_folders(&self) -> Vec<PathBuf> {
        let around = self.destination.ancestors().nth(3).filter(|_| self.game().join(MOD_FILE).is_file());
        [self.game()].into_iter().chain(around).map(|game| game.join(PLUGINS)).collect()
    }

    /// Selects the crates to pass to cargo. Up-to-date ones are included, since leaving one out could change the
    /// features of a shared dependency. A crate that failed is skipped until there is a change that could fix it.
    fn select<'a>(
        &mut self,
        workspace: &'a Workspace,
        sources: &'a Sources,
        failures: &mut Vec<BuildFailure>,
    ) -> Vec<Crate<'a>> {
        let is_shared = |folder: &Path| workspace.member_at(folder).is_some_and(|member| member.is_shared);
        let shared_changed = sources.crates.keys().any(|folder| self.has_changed(folder, sources) && is_shared(folder));
        let mut crates: Vec<Crate<'a>> = Vec::new();
        for folder in sources.crates.keys() {
            let member = workspace.member_at(folder);
            if member.is_some_and(|member| member.is_shared && !member.is_cdylib) {
                self.failing.remove(folder);
                continue;
            }
            let bound = bound_by(folder);
            let may_be_fixed = shared_changed || !bound.is_empty() || self.has_changed(folder, sources);
            if self.failing.contains_key(folder) && !may_be_fixed {
                continue;
            }
            let duplicate = member.and_then(|member| crates.iter().find(|other| other.member.name == member.name));
            let cause_and_fix = match (member, duplicate) {
                (None, _) => "this crate is not in the game's workspace; add \"plugins/*\" to its `members`, and take it out of `exclude`".to_owned(),
                (Some(member), _) if !member.is_cdylib => {
                    "this crate makes no plugin library; add `crate-type = [\"cdylib\"]` under `[lib]`".to_owned()
                }
                (_, Some(duplicate)) => {
                    format!("{} makes a library of the same name; rename one", duplicate.folder.display())
                }
                (Some(member), None) => {
                    crates.push(Crate { folder, member, bound });
                    continue;
                }
            };
            let failure = BuildFailure {
                plugin: member.map_or_else(|| plugin_name(folder), |member| member.name.clone()),
                message: format!("{}: {cause_and_fix}", folder.join(MANIFEST).display()),
            };
            failures.push(self.fail(folder, failure));
        }
        crates
    }

    /// Replaces the changed libraries all at once, so that a running game reloads them together.
    fn publish(&mut self, built: &[Built<'_>], sources: &Sources) -> Result<Vec<PathBuf>, ProjectError> {
        let mut staged = Vec::new();
        let mut publications = Vec::new();
        for artifact in built {
            let (folder, hash) = (artifact.folder, sources.hash_of(artifact.folder).unwrap_or_default());
            self.failing.remove(folder);
            let of_same_sources = self.published.get(folder).filter(|last| last.sources == hash);
            // A build that ended in an error may have compiled what it never published.
            if of_same_sources.is_some() && artifact.is_fresh && matches!(self.last, Some((_, true))) {
                continue;
            }
            let bytes = std::fs::read(&artifact.file).map_err(cannot("read", &artifact.file))?;
            let library = content_hash(&bytes);
            let destination = self.destination.join(artifact.file.file_name().unwrap_or_default());
            let present = read_bytes(&destination, u64::MAX).ok().map(|bytes| content_hash(&bytes));
            // If the user replaced or removed the library, only an edit of the crate itself publishes it again.
            if of_same_sources.is_some_and(|last| present != Some(last.library)) {
                continue;
            }
            publications.push((folder.to_owned(), Publication { sources: hash, library }));
            if present != Some(library) {
                // MSVC keeps debug information in a file of its own, which a pack does without.
                let symbols =
                    std::fs::read(artifact.file.with_extension("pdb")).ok().filter(|_| self.cargo.profile == "dev");
                staged.extend(symbols.map(|bytes| (destination.with_extension("pdb"), bytes)));
                staged.push((destination, bytes));
            }
        }
        write_all_atomically(&staged).map_err(|(path, error)| cannot("write", path)(error))?;
        self.published.extend(publications);
        Ok(staged
            .into_iter()
            .map(|(path, _)| path)
            .filter(|path| path.extension().is_some_and(|it| it != "pdb"))
            .collect())
    }
}

/// Replaces cargo's message for a folder without a manifest, which does not say what to do.
fn explain(error: ProjectError, sources: &Sources) -> ProjectError {
    let ProjectError::Cargo { message, .. } = &error else { return error };
    let is_blamed = |folder: &&PathBuf| {
        let manifest = Path::new(folder.file_name().unwrap_or_default()).join(MANIFEST);
        message.contains(&format!("{}{}", std::path::MAIN_SEPARATOR, manifest.display()))
    };
    sources
        .non_crate_folders
        .iter()
        .find(is_blamed)
        .map_or(error, |folder| ProjectError::NotACrate { folder: folder.clone() })
}

fn summary(report: &BuildReport) -> String {
    let built: Vec<_> = report.published.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
    let failed: Vec<&str> = report.failures.iter().map(|failure| failure.plugin.as_str()).collect();
    let seconds = report.elapsed.as_secs_f32();
    match (built.join(", "), failed.join(", ")) {
        (built, failed) if built.is_empty() && failed.is_empty() => "The plugins are up to date".to_owned(),
        (built, failed) if failed.is_empty() => format!("Built {built} in {seconds:.2} s"),
        (built, failed) if built.is_empty() => format!("Could not build {failed}"),
        (built, failed) => format!("Built {built} in {seconds:.2} s; could not build {failed}"),
    }
}
