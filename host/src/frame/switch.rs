//! Loading, reloading and unloading plugins, as one transaction between frames.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::{Class, Trigger};

use super::Simulation;
use super::order::find_cycle;
use super::switch_report::Migrations;
use crate::plugins::{Module, Switch};
use crate::problems::Code;
use crate::world::{Carried, Definition, Owner, TypeKey};

type Modules = BTreeMap<String, Rc<Module>>;

/// A type's values, ready under their next definition, and the type that they then belong to.
struct Move {
    carried: Carried,
    to: TypeKey,
}

impl Simulation {
    /// Returns the names of the arrivals that were refused. Whatever ran under those names goes on untouched.
    /// `noticed` is when the change was first seen, for the log.
    pub fn switch(&mut self, switch: &Switch, noticed: Instant) -> Vec<String> {
        let mut refused = Vec::new();
        let (modules, moves) = loop {
            let outcome = self.next_modules(switch, &refused).and_then(|modules| {
                let moves = self.prepare_moves(&modules)?;
                Ok((modules, moves))
            });
            match outcome {
                Ok(plan) => break plan,
                Err((name, code, cause)) => {
                    let file =
                        switch.arrivals.get(&name).map(|(_, file)| file.display().to_string()).unwrap_or_default();
                    self.problems.report(code, format!("{file}: plugin `{name}` is refused, because {cause}"));
                    refused.push(name);
                }
            }
        };
        let arrived: Vec<&String> = switch.arrivals.keys().filter(|name| !refused.contains(name)).collect();
        let departed: Vec<&String> = switch.departures.iter().filter(|&name| !modules.contains_key(name)).collect();
        if arrived.is_empty() && departed.is_empty() {
            return refused;
        }
        let migrations = self.adopt(&modules, moves);
        for name in arrived.iter().chain(&departed) {
            let id = self.registry.plugin_id(name, self.options.seed);
            let plugin = &mut self.registry[id];
            plugin.module = modules.get(*name).cloned();
            plugin.build += u32::from(plugin.module.is_some());
            plugin.resting.clear();
        }
        self.link_all();
        self.hand_over_routines(false);
        self.report_switch(&arrived, &departed, migrations, noticed);
        self.run_starts();
        self.welcome(&arrived);
        self.commit();
        self.follow_scene_request();
        refused
    }

    /// The plugins after the switch, or the first arrival that closes an ordering cycle.
    fn next_modules(&self, switch: &Switch, refused: &[String]) -> Result<Modules, (String, Code, String)> {
        let mut modules = self.registry.modules();
        modules.retain(|name, _| !switch.departures.contains(name));
        let arrivals = switch.arrivals.iter().filter(|(name, _)| !refused.contains(name));
        let arrivals = arrivals.map(|(name, (module, _))| (name.clone(), Rc::clone(module)));
        // Builds that change together may have a cycle only with each other's old builds, which does not count.
        let together: Modules = modules.clone().into_iter().chain(arrivals.clone()).collect();
        if find_cycle(&together).is_none() {
            return Ok(together);
        }
        for (name, module) in arrivals {
            modules.insert(name.clone(), module);
            if let Some(cycle) = find_cycle(&modules) {
                let cause = format!("it closes a cycle of `before` and `after`: {cycle}; remove one of them");
                return Err((name, Code::OrderCycle, cause));
            }
        }
        Ok(modules)
    }

    /// Converts all data that changes hands, beside the old. Fails with the plugin whose new code panicked.
    fn prepare_moves(&mut self, modules: &Modules) -> Result<Vec<Move>, (String, Code, String)> {
        let types = &mut self.world.types;
        let owned = || modules.values().flat_map(|module| module.owned());
        let mut next: BTreeMap<TypeKey, (Rc<Definition>, TypeKey)> = BTreeMap::new();
        for (info, definition) in owned() {
            let ty = types.key(info.class, &info.name);
            next.insert(ty, (Rc::clone(definition), ty));
        }
        for (info, definition) in owned() {
            let to = types.key(info.class, &info.name);
            for was in &info.was {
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
        let moves = next.iter().filter(is_due).map(|(&ty, (definition, to))| match world.carry(ty, definition) {
            Ok(carried) => Ok(Move { carried, to: *to }),
            Err(failure) => {
                let name = &world.types[*to].name;
                let plugin = name.split('.').next().unwrap_or_default().to_owned();
                Err((plugin, Code::MigrationFailed, format!("it panicked while taking over `{name}` {failure}")))
            }
        });
        moves.collect()
    }

    /// The point of no return.
    fn adopt(&mut self, modules: &Modules, moves: Vec<Move>) -> Migrations {
        let mut migrations = Migrations::default();
        let mut renamed = Vec::new();
        for Move { carried, to } in moves {
            let from = carried.ty;
            let tally = self.world.adopt(carried);
            self.marks.wake(from);
            migrations.add(&self.world.types[from].name, &self.world.types[to].name, tally);
            renamed.extend((from != to).then_some((from, to)));
        }
        for module in modules.values() {
            for (index, info) in (0..).zip(&module.manifest.types).filter(|(_, info)| !info.is_view) {
                let is_its = |trigger| matches!(trigger, Trigger::Behavior { component, .. } if component == index);
                let is_behavior = module.manifest.callbacks.iter().any(|callback| is_its(callback.trigger));
                let ty = self.world.types.key(info.class, &info.name);
                for ty in renamed.iter().filter(|&&(_, to)| to == ty).map(|&(from, _)| from).chain([ty]) {
                    self.world.set_rostered(ty, is_behavior);
                }
            }
        }
        for (from, to) in renamed {
            self.world.retype(from, to);
            self.marks.retype(from, to);
            self.coroutines.retype_starters(from, to);
            let emptied = self.world.carry(from, self.world.types.absent()).expect("no value is left to fail");
            self.world.adopt(emptied);
        }
        for (info, _) in
            modules.values().flat_map(|module| module.owned()).filter(|(info, _)| info.class == Class::Resource)
        {
            let ty = self.world.types.key(info.class, &info.name);
            self.create_resource(ty);
        }
        migrations
    }

    /// Gives a resource its default, unless it has a value.
    pub(super) fn create_resource(&mut self, ty: TypeKey) {
        if self.world.locate(RESOURCES, ty).is_none() {
            let outcome = self.world.stage(ty, &[]);
            if let Some(datum) = self.world.note_fault(ty, outcome) {
                self.world.add_resource(datum);
            }
        }
    }
}
