//! Reports each plugin's state, and switches a plugin off, on, or back to its previous build.

use std::path::PathBuf;
use std::time::Instant;

use kumiki_base::{Result, diagnostic};
use kumiki_native::plugins::PluginAction;
use kumiki_sim::{Plugin, Reload};

use crate::game::Game;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PluginState {
    Running,
    Waiting,
    /// Some of its callbacks have panicked. The others keep running.
    Suspended,
    Crashed,
    Off,
    /// Its file was removed.
    Absent,
}

impl PluginState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Suspended => "resting",
            Self::Crashed => "crashed",
            Self::Off => "off",
            Self::Absent => "absent",
        }
    }
}

pub struct PluginReport {
    pub name: String,
    pub build: u32,
    pub version: Option<String>,
    pub state: PluginState,
    /// What it waits for, which callbacks have panicked, or that it is suspended after a crash.
    pub reason: Option<String>,
    pub file: Option<PathBuf>,
    pub is_rolled_back: bool,
    pub last_reload: Option<Reload>,
    /// The actions that can be applied to it now.
    pub actions: Vec<PluginAction>,
}

impl Game {
    /// Sorted by name.
    pub fn plugin_reports(&self) -> Vec<PluginReport> {
        let known = self.simulation.plugins().iter().filter(|plugin| plugin.build > 0);
        let mut reports: Vec<PluginReport> = known.map(|plugin| self.plugin_report(plugin)).collect();
        reports.sort_by(|one, other| one.name.cmp(&other.name));
        reports
    }

    /// Call this between frames. It is an ordinary reload, and after an error the plugin is unchanged.
    pub fn apply_plugin_action(&mut self, name: &str, action: PluginAction) -> Result<()> {
        let (simulation, begun) = (&mut self.simulation, Instant::now());
        self.loader.apply_action(name, action, |reload| {
            match simulation.reload(reload, begun).iter().any(|it| it == name) {
                true => Err(diagnostic!("that build of plugin `{name}` is refused").help("see the logged problems")),
                false => Ok(()),
            }
        })
    }

    fn plugin_report(&self, plugin: &Plugin) -> PluginReport {
        let (slot, failing) = (self.loader.slot(&plugin.name), self.simulation.failing_callbacks(plugin));
        let (state, reason) = match (slot, &plugin.waits_for) {
            (None, _) => (PluginState::Absent, None),
            (Some(slot), _) if slot.is_off => (PluginState::Off, None),
            _ if plugin.has_crashed() => {
                (PluginState::Crashed, Some("it is suspended until its library changes".to_owned()))
            }
            (_, Some(missing)) => (PluginState::Waiting, Some(format!("it waits for {missing}"))),
            _ if !plugin.is_loaded() => (PluginState::Absent, None),
            _ if !failing.is_empty() => (PluginState::Suspended, Some(format!("panicked: {}", failing.join(", ")))),
            _ => (PluginState::Running, None),
        };
        let actions = [PluginAction::Off, PluginAction::On, PluginAction::Previous, PluginAction::Latest].into_iter();
        PluginReport {
            name: plugin.name.clone(),
            build: plugin.build,
            version: plugin.version().map(str::to_owned),
            state,
            reason,
            file: slot.map(|slot| slot.path.clone()),
            is_rolled_back: slot.is_some_and(|slot| slot.is_rolled_back),
            last_reload: plugin.last_reload.clone(),
            actions: actions.filter(|&action| slot.is_some_and(|slot| slot.allows(action))).collect(),
        }
    }
}
