//! `kumiki check`: loads all of a game's plugins, scenes and assets without running it, and reports every problem.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use kumiki::value::{Reader, Schema};
use kumiki::{Animation, Asset, Model};
use kumiki_assets::{AssetCache, FileBytes, SETTINGS_FILE, is_set_by_code, join_path};
use kumiki_base::{Code, Context, Diagnostic, Problems, Result, diagnostic};
use kumiki_importers::kind_in_field;
use kumiki_importers::model::{check_clip, check_names, wait_for_model};
use kumiki_native::mods::{Mod, describe_overrides};
use kumiki_native::platform;
use kumiki_scene::template::{ObjectSpec, ScannedFile, TemplateContext, prefab_file, scan_all, scene_file};
use kumiki_sim::Simulation;
use kumiki_world::values::{Conformer, NoNames};
use kumiki_world::{Owner, World};

use crate::{Game, GameOptions};

/// The limit per file, because finding each error's line takes a pass over the file.
const ERROR_LIMIT: usize = 500;

/// Each built-in component that only changes another, and the components that it can change.
const MODIFIERS: [(&str, &[&str]); 3] = [
    ("ShaderParams", &["Material", "PostEffect"]),
    ("Animation", &["Model", "ModelRoot"]),
    ("SpriteAnimation", &["Sprite"]),
];
const DRAWABLES: [&str; 7] = ["Mesh", "Model", "Sprite", "Text", "Rectangle", "Circle", "Line"];

/// Returns whether the game has no problems. Any that it has were logged.
pub fn check(dir: &Path, saves: &[PathBuf]) -> Result<bool> {
    let profile = tempfile::tempdir().context("cannot make a temporary folder")?;
    let validator = platform::own_executable().context("cannot find the engine's own executable")?;
    let (dir, profile) = (dir.to_owned(), profile.path().to_owned());
    let mut game =
        Game::open(GameOptions { dir: dir.clone(), profile, seed: 0, parallel: false, builds: false, validator })?;
    saves.iter().for_each(|save| try_save(&mut game.simulation, save));
    let defaults = assets_in_defaults(&mut game.simulation);
    let simulation = &game.simulation;
    let mut checker = Checker {
        cache: simulation.assets(),
        problems: Problems::default(),
        referenced: HashSet::new(),
        reported: HashSet::new(),
    };
    if let Err(error) = scene_file(checker.cache.folders(), &simulation.settings().scene) {
        let settings = join_path(&dir, SETTINGS_FILE);
        checker.report(Code::SceneError, diagnostic!("{error} (the first scene in {})", settings.display()));
    }
    let (scenes, prefabs) = checker.templates(simulation.world(), &game.mods.active);
    for (type_name, asset) in defaults {
        checker.asset(asset, &type_name, true, || format!("the default of `{type_name}`"));
    }
    checker.letter_case();
    checker.cache.take_diagnostics().into_iter().for_each(|error| checker.report_asset_error(error));
    checker.unreferenced_files();
    for note in checker.cache.notes() {
        tracing::warn!("warning[{}]: {note}", Code::UnsupportedFeature.name());
    }
    game.mods.inactive.iter().for_each(|it| tracing::info!("mod `{}` is not active", it.name));
    describe_overrides(&dir, &game.mods.active).iter().for_each(|line| tracing::info!("{line}"));
    let count = simulation.problems.all().len() + checker.problems.all().len();
    let plugins = simulation.plugins().iter().filter(|plugin| plugin.is_loaded()).count();
    if checker.problems.all().iter().any(|problem| problem.code == Code::TypeAbsent) && dir.join("Cargo.toml").exists()
    {
        tracing::info!("if a plugin has not been built since it gained a type, run `kumiki build` first");
    }
    let files = checker.referenced.len();
    tracing::info!(
        "plugins: {plugins}, scenes: {scenes}, prefabs: {prefabs}, other assets: {files}, problems: {count}"
    );
    Ok(count == 0)
}

/// Loading reports the data that it sets aside and the coroutines that it holds. It is silent about the data of an
/// absent plugin, which is normal in a player's game, so that is reported here for the author.
fn try_save(simulation: &mut Simulation, save: &Path) {
    let known = simulation.problems.all().iter().map(|problem| problem.count).sum::<u64>();
    if simulation.load(save).is_err() {
        return;
    }
    let world = simulation.world();
    let absent = world.types.iter().filter(|(_, store)| store.is_absent());
    let counted = absent.map(|(_, store)| {
        (store.name.clone(), store.tables().iter().map(|&it| world.tables[it].objects().len()).sum())
    });
    for (name, count) in counted.filter(|(_, count): &(String, usize)| *count > 0).collect::<Vec<_>>() {
        let message = diagnostic!("{}: no plugin has `{name}`, so its data ({count}) is set aside", save.display())
            .help("to rename a type, use `was`");
        simulation.problems.report(Code::TypeAbsent, message);
    }
    let is_whole = simulation.problems.all().iter().map(|problem| problem.count).sum::<u64>() == known;
    let (objects, coroutines) = (simulation.world().objects.count(), simulation.coroutine_count());
    let verdict = if is_whole { "all restored" } else { "not all restored, as reported above" };
    tracing::info!("{}: objects: {objects}, coroutines: {coroutines}; {verdict}", save.display());
}

/// The assets that the default values of plugin types refer to.
fn assets_in_defaults(simulation: &mut Simulation) -> Vec<(String, Asset)> {
    let types =
        simulation.world().types.iter().filter(|(_, store)| matches!(store.definition().owner, Owner::Plugin(_)));
    let types: Vec<_> = types.map(|(ty, store)| (ty, store.name.clone(), store.definition().clone())).collect();
    let mut found = Vec::new();
    for (ty, name, definition) in types {
        let mut conformer = Conformer::new(&definition.schema, &NoNames);
        conformer.conform(simulation.world_mut().default_value(ty), Schema::ROOT);
        found.extend(conformer.assets.into_iter().map(|(_, asset)| (name.clone(), asset)));
    }
    found
}

struct Checker<'a> {
    cache: &'a AssetCache,
    problems: Problems,
    /// The assets that something refers to, other than scenes and prefabs.
    referenced: HashSet<Asset>,
    /// The asset cache's errors that have been reported.
    reported: HashSet<Diagnostic>,
}

impl Checker<'_> {
    /// Returns how many scenes and prefabs there are.
    fn templates(&mut self, world: &World, mods: &[Mod]) -> (usize, usize) {
        let cx = TemplateContext { error_limit: ERROR_LIMIT, ..TemplateContext::new(self.cache, world) };
        let all = scan_all(cx, &mods.iter().map(|it| it.source.clone()).collect::<Vec<_>>(), true);
        all.iter().for_each(|scanned| self.template(scanned));
        let scenes = all.iter().filter(|it| !it.template.layers.is_empty()).count();
        (scenes, all.len() - scenes)
    }

    fn template(&mut self, ScannedFile { file, template, errors }: &ScannedFile) {
        errors.iter().for_each(|error| self.report(Code::SceneError, error.clone()));
        template.absent.iter().for_each(|(_, warning)| self.report(Code::TypeAbsent, warning.clone()));
        for asset_ref in &template.asset_refs {
            self.asset(asset_ref.asset, &asset_ref.field, asset_ref.is_plugin_field(), || {
                asset_ref.source.location(asset_ref.offset)
            });
        }
        // Objects that come from a prefab are checked with that prefab.
        for object in template.objects.iter().filter(|object| object.owner.is_none()) {
            self.unused_components(*file, object);
            if let Some((path, animation)) = animation_of(object)
                && let Ok(model) = wait_for_model(self.cache, path, Some(&animation))
                && let Err(why) = check_clip(&model, &animation.clip).and_then(|()| check_names(&model, &animation))
            {
                let (file, name) = (self.cache.sources().display_path(&file.name()), &object.name);
                self.report(
                    Code::UnknownClip,
                    why.context(format_args!("`{name}` cannot play its clip: {path}")).in_file(file),
                );
            }
        }
    }

    fn unused_components(&mut self, file: Asset, object: &ObjectSpec) {
        let has = |name: &&str| object.component(name).is_some();
        for (modifier, targets) in MODIFIERS.into_iter().filter(|(it, targets)| has(it) && !targets.iter().any(has)) {
            let (name, targets) = (&object.name, targets.join("` or a `"));
            let warning = diagnostic!("the `{modifier}` of `{name}` does nothing, because it applies to a `{targets}`")
                .help("move it to an object that has one, or remove it")
                .in_file(self.cache.sources().display_path(&file.name()));
            match DRAWABLES.iter().any(has) {
                true => self.report(Code::UnusedComponent, warning),
                // Code may yet add what it applies to, so this does not fail the check.
                false => tracing::warn!("warning[{}]: {warning}", Code::UnusedComponent.name()),
            }
        }
    }

    fn asset(&mut self, asset: Asset, by: &str, is_plugin_field: bool, place: impl FnOnce() -> String) {
        if is_set_by_code(asset) || by == "Camera.target" {
            return;
        }
        let (folders, path) = (self.cache.folders(), asset.name());
        if by != "prefab" || self.cache.sources().is_imported_prefab(&path) {
            self.referenced.insert(Asset::new(self.cache.sources().file_of(&path)));
        }
        let outcome = match kind_in_field(self.cache, asset, by) {
            kind if !kind.is::<FileBytes>() => (kind.version)(self.cache, asset).map(drop),
            _ if folders.carried(&path).is_some() => Ok(()),
            _ => folders.locate(&path).map(drop).map_err(|error| error.in_file(folders.display_path(&path))),
        };
        // A plugin's field may refer to a prefab by its name.
        let is_prefab =
            || Some(prefab_file(folders, &path)).is_some_and(|file| file != asset && self.cache.exists(file));
        if let Some(error) = outcome.err().filter(|_| !(is_plugin_field && is_prefab())) {
            self.report(Code::AssetError, diagnostic!("{error} (named by {})", place()));
            self.reported.insert(error);
        }
    }

    /// Reports an error from the asset cache, unless it was already reported with the place that refers to the file.
    fn report_asset_error(&mut self, error: Diagnostic) {
        if !self.reported.contains(&error) {
            self.report(Code::AssetError, error);
        }
    }

    fn letter_case(&mut self) {
        let mut seen: BTreeMap<String, String> = BTreeMap::new();
        for path in self.cache.folders().list("") {
            if let Some(other) = seen.insert(path.to_lowercase(), path.clone()) {
                let why = "differ only in letter case, so some systems cannot hold both; rename one";
                self.report(
                    Code::AssetError,
                    diagnostic!("{} and `{path}` {why}", self.cache.folders().display_path(&other)),
                );
            }
        }
    }

    /// Only code can refer to these files, and perhaps none does, so an error in one does not fail the check.
    fn unreferenced_files(&self) {
        let files = self.cache.folders().list("");
        let others = files.iter().filter(|path| !path.starts_with("scenes/") && !path.starts_with("prefabs/"));
        for asset in others.map(Asset::from).filter(|asset| !self.referenced.contains(asset)) {
            self.cache.begin_epoch();
            self.cache.free_unused(0);
            Some(self.cache.kind_of(asset))
                .filter(|it| !it.is::<FileBytes>())
                .map(|it| (it.version)(self.cache, asset));
            for error in self.cache.take_diagnostics() {
                tracing::warn!("warning[{}]: {error} (no scene or prefab names this file)", Code::AssetError.name());
            }
        }
    }

    fn report(&mut self, code: Code, diagnostic: Diagnostic) {
        self.problems.report_distinct(code, &diagnostic);
    }
}

/// The model that an object animates, and how.
fn animation_of(object: &ObjectSpec) -> Option<(Asset, Animation)> {
    let model = object.component("ModelRoot").or(object.component("Model"))?;
    let path = Some(Reader::new(&model.encoded).read_new::<Model>().path).filter(|&path| path != Asset::NONE)?;
    Some((path, Reader::new(&object.component("Animation")?.encoded).read_new()))
}
