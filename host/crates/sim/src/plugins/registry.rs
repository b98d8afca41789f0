//! The plugins, and the tables that are derived from them at each relink.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::path::PathBuf;
use std::rc::Rc;

use kumiki::Field;
use kumiki::abi::manifest::{Class, Lifecycle, Trigger};
use kumiki::abi::plugin::CallbackCode;
use kumiki_base::Diagnostic;
use kumiki_base::activity::Label;
use kumiki_world::{Definition, Route, TypeKey};
use rand_pcg::Pcg32;
use semver::Version;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::plugins::reload_report::Reload;
use crate::{Module, Simulation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PluginId(pub u32);

impl PluginId {
    /// The sender of the engine's own commands.
    pub const ENGINE: Self = Self(0);
}

/// Valid until the next relink.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallbackId(pub u32);

/// What a plugin calls a binding. Valid until the next relink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkId(pub u32);

/// Which build of a plugin runs. The field names are part of the recording format.
#[derive(Clone, Default, PartialEq, Field)]
pub struct Build {
    pub plugin: String,
    pub hash: u64,
    pub has_crashed: bool,
}

#[derive(Clone, Copy, Default, Field)]
pub struct Crashes {
    pub(super) count: u32,
    /// The build that crashed. While that is unknown, the first build to load takes the blame.
    pub(super) build_hash: Option<u64>,
}

impl Crashes {
    pub(super) fn of(self, module: &Module) -> u32 {
        if self.build_hash.is_none_or(|hash| hash == module.hash as u64) { self.count } else { 0 }
    }
}

/// The engine's record for one plugin name, which survives reloading and unloading.
pub struct Plugin {
    pub name: String,
    /// Counts from 1.
    pub build: u32,
    pub dropped_commands: u64,
    /// The current build and its file, whether it runs or is waiting.
    pub(crate) candidate: Option<(Rc<Module>, PathBuf)>,
    /// The current build, if it runs.
    pub(crate) module: Option<Rc<Module>>,
    /// A description of the dependency that the plugin is waiting for.
    pub waits_for: Option<String>,
    pub last_reload: Option<Reload>,
    pub(crate) crashes: Crashes,
    pub(crate) random: Pcg32,
    /// The number of commands queued since the last commit ended.
    pub(crate) queued: usize,
    /// The error reported for each unbound view, so that it is reported only once.
    pub(crate) unbound: BTreeMap<String, Rc<Diagnostic>>,
}

impl Plugin {
    fn new(name: &str, seed: u64) -> Self {
        Self {
            name: name.to_owned(),
            build: 0,
            dropped_commands: 0,
            candidate: None,
            module: None,
            waits_for: None,
            last_reload: None,
            crashes: Crashes::default(),
            random: random_stream(name, seed),
            queued: 0,
            unbound: BTreeMap::new(),
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.module.is_some()
    }

    pub fn version(&self) -> Option<&str> {
        self.candidate.as_ref().map(|(module, _)| module.manifest.version.as_str())
    }

    pub(crate) fn build_hash(&self) -> u64 {
        self.candidate.as_ref().map_or(0, |(module, _)| module.hash as u64)
    }

    /// Resets the state that belongs to one world, before another replaces it.
    pub(crate) fn reset(&mut self, seed: u64) {
        self.random = random_stream(&self.name, seed);
    }
}

fn random_stream(plugin: &str, seed: u64) -> Pcg32 {
    Pcg32::new(xxh3_64_with_seed(plugin.as_bytes(), seed), xxh3_64(plugin.as_bytes()))
}

/// One plugin's declaration of one type, tied to the world's.
pub struct Link {
    pub plugin: PluginId,
    pub ty: TypeKey,
    pub class: Class,
    pub declared: Rc<Definition>,
    pub route: Route,
    pub may_write: bool,
    pub patch_label: Label,
}

pub struct Callback {
    pub plugin: PluginId,
    pub name: String,
    pub label: Label,
    pub code: CallbackCode,
    pub trigger: Trigger,
    /// Every view in its signature is bound, and its plugin has not crashed.
    pub runnable: bool,
    pub requires: Vec<TypeKey>,
    /// The link of the manifest's first type; the others follow it.
    pub first_link: u32,
}

/// One plugin's hooks on one type.
pub struct Hooks {
    pub plugin: PluginId,
    pub added: Vec<CallbackId>,
    pub removed: Vec<CallbackId>,
}

/// The callbacks that one type triggers.
#[derive(Default)]
pub struct TypeCallbacks {
    pub behavior: [Option<CallbackId>; Lifecycle::COUNT],
    pub handlers: Vec<CallbackId>,
    pub hooks: Vec<Hooks>,
}

pub struct Registry {
    pub plugins: Vec<Plugin>,
    pub links: Vec<Link>,
    pub callbacks: Vec<Callback>,
    /// The early ones and the late ones, each in order.
    pub processors: [Vec<CallbackId>; 2],
    /// Indexed by type. Types first seen since the last relink have no entry.
    pub type_callbacks: Vec<TypeCallbacks>,
    pub behaviors: Vec<TypeKey>,
}

impl Default for Registry {
    fn default() -> Self {
        Self {
            plugins: vec![Plugin::new("the engine", 0)],
            links: Vec::new(),
            callbacks: Vec::new(),
            processors: Default::default(),
            type_callbacks: Vec::new(),
            behaviors: Vec::new(),
        }
    }
}

impl Registry {
    pub fn real_plugins(&self) -> &[Plugin] {
        &self.plugins[1..]
    }

    pub fn plugin_id(&mut self, name: &str, seed: u64) -> PluginId {
        let index = self.plugins.iter().position(|plugin| plugin.name == name).unwrap_or_else(|| {
            self.plugins.push(Plugin::new(name, seed));
            self.plugins.len() - 1
        });
        PluginId(index as u32)
    }

    /// The loaded plugins, by name.
    pub fn modules(&self) -> BTreeMap<String, Rc<Module>> {
        self.plugins.iter().filter_map(|plugin| Some((plugin.name.clone(), plugin.module.clone()?))).collect()
    }

    #[inline]
    pub fn type_callbacks(&self, ty: TypeKey) -> &TypeCallbacks {
        static NONE: TypeCallbacks =
            TypeCallbacks { behavior: [None; Lifecycle::COUNT], handlers: Vec::new(), hooks: Vec::new() };
        self.type_callbacks.get(ty.index()).unwrap_or(&NONE)
    }
}

impl Simulation {
    /// Every plugin that has been loaded, including those that were unloaded since.
    pub fn plugins(&self) -> &[Plugin] {
        self.registry.real_plugins()
    }

    /// The plugins that are running.
    pub fn plugin_versions(&self) -> BTreeMap<String, Version> {
        self.registry.modules().into_iter().map(|(name, module)| (name, module.version.clone())).collect()
    }

    /// The doc comment of a plugin's type.
    pub fn type_doc(&self, name: &str) -> &str {
        let mut types = self.plugins().iter().flat_map(|plugin| &plugin.module).flat_map(|module| module.owned());
        types.find(|(info, _)| info.name == name).map_or("", |(info, _)| &info.doc)
    }

    /// The loaded plugins, by name.
    pub fn builds(&self) -> Vec<Build> {
        let loaded = self.plugins().iter().filter(|plugin| plugin.is_loaded());
        let mut builds: Vec<Build> = loaded
            .map(|it| Build { plugin: it.name.clone(), hash: it.build_hash(), has_crashed: it.has_crashed() })
            .collect();
        builds.sort_by(|left, right| left.plugin.cmp(&right.plugin));
        builds
    }

    /// Changes whenever a different build is loaded or changed assets are applied.
    pub fn content_version(&self) -> u64 {
        let loaded = self.plugins().iter().filter(|plugin| plugin.is_loaded());
        let builds = loaded.map(|plugin| plugin.build_hash() ^ u64::from(plugin.build));
        builds.fold(self.external.asset_changes, |sum, build| sum.wrapping_mul(31).wrapping_add(build))
    }
}

macro_rules! index {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Registry {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Registry {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

index!(PluginId => plugins: Plugin, LinkId => links: Link, CallbackId => callbacks: Callback);
