//! Per-plugin crash records, which outlive the process that crashed.
//!
//! After one crash a build is suspended: none of its callbacks runs, but other plugins can still use its data. If it
//! crashes again, the fault is in the code of its types, and it is left unloaded.

use kumiki::Field;

use crate::plugins::registry::CallbackId;
use crate::plugins::registry::Crashes;
use crate::{Module, Plugin, Simulation};

/// The state of one plugin that is passed to a new process after a crash.
#[derive(Clone, Default, Field)]
pub struct CrashRecord {
    name: String,
    /// How many builds came before the one in `build_hash`.
    earlier_builds: u32,
    dropped_commands: u64,
    crashes: Crashes,
}

impl CrashRecord {
    /// Counts a crash against a build of the plugin or, with no `build_hash`, against whichever build the next process
    /// finds. Returns false if leaving the plugin unloaded has not helped either.
    pub fn blame(all: &mut Vec<Self>, plugin: &str, build_hash: Option<u64>) -> bool {
        if !all.iter().any(|crash_record| crash_record.name == plugin) {
            all.push(Self { name: plugin.to_owned(), ..Self::default() });
        }
        for crash_record in all.iter_mut().filter(|crash_record| crash_record.name == plugin) {
            // The blamed build may have been loaded since the checkpoint.
            let is_new = crash_record.crashes.build_hash.zip(build_hash).is_some_and(|(known, blamed)| known != blamed);
            crash_record.earlier_builds += u32::from(is_new);
            crash_record.crashes =
                Crashes { count: if is_new { 1 } else { crash_record.crashes.count + 1 }, build_hash };
        }
        all.iter().all(|crash_record| crash_record.crashes.count <= 2)
    }
}

impl Plugin {
    /// Whether the plugin is suspended until its library changes.
    pub fn has_crashed(&self) -> bool {
        self.crashes.count > 0
    }

    pub(crate) fn take_build(&mut self, module: &Module) {
        self.build += 1;
        self.crashes = Crashes { count: self.crashes.of(module), build_hash: Some(module.hash as u64) };
    }
}

impl Simulation {
    /// The processors and updates of a plugin that panicked when they last ran.
    pub fn failing_callbacks(&self, plugin: &Plugin) -> Vec<String> {
        let all = (0..).map(CallbackId).zip(&self.registry.callbacks);
        let own = all.filter(|(_, callback)| std::ptr::eq(&self.registry[callback.plugin], plugin));
        let failing = own.filter_map(|(id, callback)| match self.backoff.count(id) {
            0 => None,
            1 => Some(callback.name.clone()),
            count => Some(format!("{} ({count})", callback.name)),
        });
        failing.collect()
    }

    pub fn crash_records(&self) -> Vec<CrashRecord> {
        let crash_record = |plugin: &Plugin| CrashRecord {
            name: plugin.name.clone(),
            earlier_builds: plugin.build - u32::from(plugin.candidate.is_some()),
            dropped_commands: plugin.dropped_commands,
            crashes: plugin.crashes,
        };
        self.plugins().iter().map(crash_record).collect()
    }

    /// Restores the records of a process that crashed. Call this before any plugin is loaded.
    pub fn restore_crash_records(&mut self, crash_records: &[CrashRecord]) {
        for crash_record in crash_records {
            let id = self.registry.plugin_id(&crash_record.name, self.options.seed);
            let plugin = &mut self.registry[id];
            (plugin.build, plugin.dropped_commands) = (crash_record.earlier_builds, crash_record.dropped_commands);
            plugin.crashes = crash_record.crashes;
        }
    }

    /// Suspends exactly the plugins that `is_suspended` selects, as if they had crashed, from the next restore on.
    pub fn set_suspended(&mut self, is_suspended: impl Fn(&str) -> bool) {
        self.registry.plugins.iter_mut().for_each(|plugin| plugin.crashes.count = is_suspended(&plugin.name).into());
    }

    pub(crate) fn is_too_broken_to_load(&self, module: &Module) -> bool {
        self.plugins().iter().any(|plugin| plugin.name == module.name() && plugin.crashes.of(module) > 1)
    }
}
