//! Loading, reloading and unloading plugins, as one transaction between frames.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::{Class, Trigger};
use kumiki_base::{Code, Diagnostic, Instant, activity, diagnostic};
use kumiki_world::{Definition, Owner, PreparedMigration, TypeKey};

use crate::plugins::needs::Need;
use crate::plugins::order::find_cycle;
use crate::plugins::reload_report::Migrations;
use crate::{Module, Simulation};

/// Plugins that change together.
#[derive(Default)]
pub struct ReloadPlan {
    /// New plugins and new builds, by name, each with the file to name in messages.
    pub added: BTreeMap<String, (Rc<Module>, PathBuf)>,
    pub removed: Vec<String>,
}

type Modules = BTreeMap<String, Rc<Module>>;

/// The builds that are available to run, each with its file.
type Candidates = BTreeMap<String, (Rc<Module>, PathBuf)>;

/// A plugin, and why it cannot run.
type Refusal = (String, Code, Diagnostic);

/// A type's values, prepared under their new definition, and the type that they will belong to.
struct Migration {
    prepared: PreparedMigration,
    to: TypeKey,
}

impl Simulation {
    /// Returns the names of the builds that were refused. Any build already running under such a name is unaffected.
    /// `noticed` is when the change was first seen, for the log.
    pub fn reload(&mut self, plan: &ReloadPlan, noticed: Instant) -> Vec<String> {
        let mut candidates: Candidates =
            self.plugins().iter().filter_map(|it| Some((it.name.clone(), it.candidate.clone()?))).collect();
        candidates.retain(|name, _| !plan.removed.contains(name));
        let (mut added, mut refused) = (plan.added.clone(), Vec::new());
        let (modules, waiting, prepared_migrations) = loop {
            let outcome = self.next_modules(&candidates, &added).and_then(|(modules, waiting)| {
                let prepared_migrations = self.prepare_migrations(&modules)?;
                Ok((modules, waiting, prepared_migrations))
            });
            let (name, code, cause) = match outcome {
                Ok(accepted) => break accepted,
                Err(refusal) => refusal,
            };
            // A plugin that was waiting for a dependency is among the candidates, and can be refused only now.
            let (_, file) =
                added.remove(&name).or_else(|| candidates.remove(&name)).expect("the plugin is a candidate");
            self.problems.report(code, diagnostic!("plugin `{name}` is refused, because {cause}").in_file(file));
            refused.push(name);
        };
        let before = self.registry.modules();
        let loaded: Vec<&String> = modules
            .iter()
            .filter(|&(name, new)| !before.get(name).is_some_and(|old| Rc::ptr_eq(old, new)))
            .map(|(name, _)| name)
            .collect();
        let unloaded: Vec<&String> = before.keys().filter(|&name| !modules.contains_key(name)).collect();
        candidates.extend(added);
        self.take_candidates(candidates, &modules, waiting);
        if loaded.is_empty() && unloaded.is_empty() {
            return refused;
        }
        // Requests that were waiting for the next frame keep waiting, so that a reload does not change the run.
        let had_requests = self.scene.next.is_some() || !self.save_files.requests.is_empty();
        let migrations = self.apply_migrations(&modules, prepared_migrations);
        self.code_revision = Default::default();
        self.link_all();
        self.link_assets();
        self.migrate_routines(false);
        // A crash up to here is blamed on the old build. If the new build caused it, it recurs when that runs alone.
        for plugin in self.plugins().iter().filter(|plugin| loaded.contains(&&plugin.name)) {
            plugin
                .candidate
                .iter()
                .for_each(|(module, file)| activity::note_build(&plugin.name, module.hash as u64, file));
        }
        self.report_overwritten();
        self.save_files.kept = None;
        self.report_reload(&loaded, &unloaded, migrations, noticed);
        self.run_starts();
        self.notify_subsystems(|subsystem, core| subsystem.types_changed(core));
        self.run_restored(|plugin| loaded.contains(&plugin));
        self.run_owed_callbacks(&loaded);
        self.commit();
        if !had_requests {
            self.handle_requests();
        }
        refused
    }

    /// Returns the plugins that run after the reload, and what the others wait for. Fails with one that closes a cycle.
    fn next_modules(
        &self,
        candidates: &Candidates,
        added: &Candidates,
    ) -> Result<(Modules, BTreeMap<String, String>), Refusal> {
        let usable = candidates.iter().chain(added).map(|(name, (module, _))| (name.clone(), Rc::clone(module)));
        let mut next: Modules = usable.collect();
        next.retain(|_, module| !self.is_too_broken_to_load(module));
        let waiting = remove_unsatisfied(&mut next);
        if let Some(refusal) = self.find_shared_type(&next) {
            return Err(refusal);
        }
        // Builds that change together may have a cycle only with each other's old builds, which does not count.
        if find_cycle(&next).is_some() {
            let mut growing = self.registry.modules();
            growing.retain(|name, _| next.contains_key(name));
            for (name, module) in &next {
                growing.insert(name.clone(), Rc::clone(module));
                if let Some(cycle) = find_cycle(&growing) {
                    let cause = diagnostic!("it closes a cycle of `before` and `after`: {}", cycle.join(" -> "))
                        .help("remove one of them");
                    return Err((name.clone(), Code::OrderCycle, cause));
                }
            }
        }
        Ok((next, waiting))
    }

    /// Finds a plugin that owns a type from a crate that it shares with another plugin, which then owns that type too.
    fn find_shared_type(&self, modules: &Modules) -> Option<Refusal> {
        let running = self.registry.modules();
        let (old, new): (Vec<_>, Vec<_>) =
            modules.values().partition(|it| running.get(it.name()).is_some_and(|old| Rc::ptr_eq(old, it)));
        let mut owners = BTreeMap::new();
        for module in old.into_iter().chain(new) {
            for (info, _) in module.owned().filter(|(info, _)| !info.shared_path.is_empty()) {
                if let Some(first) = owners.insert(&info.shared_path, &info.name) {
                    let cause = diagnostic!("`{}` would be two types, `{first}` and `{}`", info.shared_path, info.name)
                        .help("declare it in one plugin, and use `kumiki::bindings!` in the other");
                    return Some((module.name().to_owned(), Code::DuplicateType, cause));
                }
            }
        }
        None
    }

    /// Updates each plugin's record with its candidate, its running build and what it waits for.
    fn take_candidates(
        &mut self,
        mut candidates: Candidates,
        modules: &Modules,
        mut waiting: BTreeMap<String, String>,
    ) {
        candidates.keys().for_each(|name| _ = self.registry.plugin_id(name, self.options.seed));
        for plugin in &mut self.registry.plugins {
            let candidate = candidates.remove(&plugin.name);
            if let Some((new, _)) = &candidate
                && !plugin.candidate.as_ref().is_some_and(|(old, _)| Rc::ptr_eq(old, new))
            {
                plugin.take_build(new);
            }
            (plugin.candidate, plugin.module) = (candidate, modules.get(&plugin.name).cloned());
            let waits_for = waiting.remove(&plugin.name);
            if let Some(lack) = waits_for.as_ref().filter(|_| waits_for != plugin.waits_for) {
                self.problems.report(Code::PluginWaiting, diagnostic!("plugin `{}` waits for {lack}", plugin.name));
            }
            plugin.waits_for = waits_for;
        }
    }

    /// Migrates all data whose definition changes, keeping the old values. Fails with the plugin whose code panicked.
    fn prepare_migrations(&mut self, modules: &Modules) -> Result<Vec<Migration>, Refusal> {
        let types = &mut self.world.types;
        let owned = || modules.values().flat_map(|module| module.owned());
        let mut next: BTreeMap<TypeKey, (Rc<Definition>, TypeKey)> = BTreeMap::new();
        for (info, definition) in owned() {
            let ty = types.key(info.class, &info.name);
            next.insert(ty, (Rc::clone(definition), ty));
        }
        for (info, definition) in owned() {
            let to = types.key(info.class, &info.name);
            let others: Vec<String> = info.was.iter().chain(types.later_names(&info.name)).cloned().collect();
            for was in &others {
                next.entry(types.key(info.class, was)).or_insert_with(|| (Rc::clone(definition), to));
            }
        }
        for (ty, _) in types.iter().filter(|(_, store)| matches!(store.definition().owner, Owner::Plugin(_))) {
            next.entry(ty).or_insert_with(|| (Rc::clone(types.absent()), ty));
        }
        let world = &self.world;
        let has_values =
            |ty: TypeKey| world.types[ty].tables().iter().any(|&table| !world.tables[table].objects().is_empty());
        let is_due = |&(ty, (definition, to)): &(&TypeKey, &(Rc<Definition>, TypeKey))| match ty == to {
            true => !Rc::ptr_eq(world.types[*ty].definition(), definition),
            false => has_values(*ty) || !world.types[*ty].is_absent(),
        };
        let prepared_migrations =
            next.iter().filter(is_due).map(|(&ty, (definition, to))| match world.migrate(ty, definition) {
                Ok(prepared) => Ok(Migration { prepared, to: *to }),
                Err(failure) => {
                    let name = &world.types[*to].name;
                    let plugin = name.split('.').next().unwrap_or_default().to_owned();
                    Err((plugin, Code::MigrationFailed, failure.context(format_args!("it cannot migrate `{name}`"))))
                }
            });
        prepared_migrations.collect()
    }

    /// The point of no return.
    fn apply_migrations(&mut self, modules: &Modules, prepared_migrations: Vec<Migration>) -> Migrations {
        let mut migrations = Migrations::default();
        let mut renamed = Vec::new();
        for Migration { prepared, to } in prepared_migrations {
            let from = prepared.ty;
            let report = self.world.apply_migration(prepared);
            migrations.add(&self.world.types[from].name, &self.world.types[to].name, report);
            renamed.extend((from != to).then_some((from, to)));
        }
        for module in modules.values() {
            for (index, info) in (0..).zip(&module.manifest.types).filter(|(_, info)| !info.is_view) {
                let is_its = |trigger| matches!(trigger, Trigger::Behavior { component, .. } if component == index);
                let is_behavior = module.manifest.callbacks.iter().any(|callback| is_its(callback.trigger));
                let ty = self.world.types.key(info.class, &info.name);
                for ty in renamed.iter().filter(|&&(_, to)| to == ty).map(|&(from, _)| from).chain([ty]) {
                    self.world.set_is_behavior(ty, is_behavior);
                }
            }
        }
        for (from, to) in renamed {
            // A resource already modified under its new name keeps that value. The old one stays as absent data.
            if self.world.is_default_resource(to) {
                self.world.retype(from, to);
                self.marks.retype(from, to);
                self.coroutines.retype_starters(from, to);
            }
            let rest = self.world.migrate(from, self.world.types.absent()).expect("an absent type takes any value");
            self.world.apply_migration(rest);
        }
        self.world.types.forget_reused_names();
        self.create_resources();
        migrations
    }

    /// Gives each loaded resource its default, unless it has a value.
    pub(crate) fn create_resources(&mut self) {
        let modules = self.registry.modules();
        for (info, _) in
            modules.values().flat_map(|module| module.owned()).filter(|(info, _)| info.class == Class::Resource)
        {
            let ty = self.world.types.key(info.class, &info.name);
            self.world.types[ty].is_profile = info.is_profile;
            if self.world.locate(RESOURCES, ty).is_none() {
                let outcome = self.world.stage(ty, &[]);
                self.world.note_fault(ty, outcome).into_iter().for_each(|staged| self.world.add_resource(staged));
            }
        }
    }
}

/// Removes the plugins with unmet dependencies, and returns what each waits for. Mutual dependencies are allowed.
fn remove_unsatisfied(modules: &mut BTreeMap<String, Rc<Module>>) -> BTreeMap<String, String> {
    let mut waiting = BTreeMap::new();
    while let Some((name, lack)) = modules.iter().find_map(|(name, module)| {
        let lack = |need: &Need| match waiting.contains_key(need.name()) {
            true => Some(format!("plugin `{}`, which is waiting too", need.name())),
            false => need.unmet(modules.get(need.name()).map(|other| &other.version)),
        };
        Some((name.clone(), module.needs.iter().find_map(lack)?))
    }) {
        modules.remove(&name);
        waiting.insert(name, lack);
    }
    waiting
}
