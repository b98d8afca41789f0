//! The script commands that mirror the editor's panels: coroutines, plugins, timings and files.

use std::time::Duration;

use kumiki::abi::access::RESOURCES;
use kumiki_base::{Result, diagnostic, did_you_mean};
use kumiki_native::plugins::PluginAction;
use kumiki_scene::template::prefab_file;
use kumiki_scene::{Instances, WriteTarget};
use kumiki_sim::inspect::{Found, Target};
use kumiki_sim::{CoroutineReport, Edit, WaitReport};
use kumiki_world::values::Names;
use serde_json::{Value as Json, json};

use super::words::{sole_name, target, uncommented, unquoted, word};
use crate::play::App;
use crate::{Game, PluginReport};

pub const COMMANDS: &[&str] = &["coroutines", "restart", "plugins", "plugin", "timings", "files", "write"];

pub enum PanelCommand<'a> {
    Coroutines(&'a str),
    /// An object, and the name of a coroutine on it.
    Restart(Target<'a>),
    Plugins,
    Plugin(&'a str, PluginAction),
    Timings(u64),
    Files(&'a str),
    /// `scene`, `prefab`, the name of a prefab, or nothing.
    Write(Target<'a>, &'a str),
}

impl<'a> PanelCommand<'a> {
    /// An error is the usage text for the command's arguments.
    pub fn parse(command: &str, rest: &'a str) -> Result<Self, &'static str> {
        let plain = uncommented(rest);
        let object = sole_name(rest);
        match command {
            "coroutines" => object.map(Self::Coroutines).ok_or("OBJECT"),
            "restart" => {
                let target = target(rest).filter(|(_, rest)| uncommented(rest).is_empty());
                target.map(|(target, _)| Self::Restart(target)).ok_or("OBJECT PLUGIN.COROUTINE")
            }
            "files" => object.map(Self::Files).ok_or("OBJECT"),
            "plugins" => plain.is_empty().then_some(Self::Plugins).ok_or(""),
            "timings" => plain.parse().ok().filter(|&frames| frames > 0).map(Self::Timings).ok_or("FRAMES"),
            "plugin" => match word(plain) {
                (name, "off") => Ok(Self::Plugin(name, PluginAction::Off)),
                (name, "on") => Ok(Self::Plugin(name, PluginAction::On)),
                (name, "previous") => Ok(Self::Plugin(name, PluginAction::Previous)),
                (name, "latest") => Ok(Self::Plugin(name, PluginAction::Latest)),
                _ => Err("NAME off|on|previous|latest"),
            },
            _ => {
                let (target, file) = target(rest).ok_or("OBJECT TYPE[.FIELD] [scene|prefab|PREFAB]")?;
                Ok(Self::Write(target, unquoted(uncommented(file))))
            }
        }
    }

    pub(super) fn perform(self, app: &mut App) -> Result<Json> {
        let simulation = &mut app.game.simulation;
        match self {
            Self::Coroutines(name) => {
                let object = simulation.world().object_named(name)?;
                Ok(json!({ "coroutines": simulation.coroutines_on(object).iter().map(coroutine).collect::<Json>() }))
            }
            Self::Restart(Target { object, path: name }) => {
                let reports = simulation.coroutines_on(simulation.world().object_named(&object)?);
                let named: Vec<u64> = reports.iter().filter(|it| it.name == name).map(|it| it.id).collect();
                if named.is_empty() {
                    let hint = did_you_mean(name, reports.iter().map(|it| it.name.as_str()));
                    return Err(diagnostic!("`{object}` has no coroutine `{name}`").help(hint));
                }
                named.into_iter().try_for_each(|coroutine| app.game.edit(Edit::Restart { coroutine }).map(drop))?;
                Ok(Json::Null)
            }
            Self::Plugins => Ok(json!({ "plugins": app.game.plugin_reports().iter().map(plugin).collect::<Json>() })),
            Self::Plugin(name, action) => app.game.apply_plugin_action(name, action).map(|()| Json::Null),
            Self::Timings(frames) => timings(app, frames),
            Self::Files(name) => {
                let object = if name == "-" { RESOURCES } else { simulation.world().object_named(name)? };
                let file = |it: &WriteTarget| json!({ "file": it.file.name(), "override": it.is_override });
                Ok(
                    json!({ "files": simulation.subsystem::<Instances>().write_targets(simulation.world(), object)?.iter().map(file).collect::<Json>() }),
                )
            }
            Self::Write(target, choice) => write(&mut app.game, &target, choice),
        }
    }
}

fn coroutine(report: &CoroutineReport) -> Json {
    let wait = |it: &WaitReport| json!({ "kind": it.kind, "for": it.what, "file": it.file, "line": it.line });
    json!({
        "name": report.name,
        "plugin": report.plugin,
        "state": report.state.name(),
        "reason": report.reason,
        "race": report.is_race,
        "waits": report.waits.iter().map(wait).collect::<Json>(),
    })
}

fn plugin(report: &PluginReport) -> Json {
    let reload = report.last_reload.as_ref();
    json!({
        "name": report.name,
        "build": report.build,
        "version": report.version,
        "state": report.state.name(),
        "reason": report.reason,
        "file": report.file.as_ref().map(|file| file.display().to_string()),
        "previous": report.is_rolled_back,
        "reload": reload.map(|it| json!({ "frame": it.frame, "ms": milliseconds(it.took), "migrated": it.migrated })),
    })
}

/// Runs the frames, as `step` does.
fn timings(app: &mut App, frames: u64) -> Result<Json> {
    app.game.simulation.take_timings();
    app.game.simulation.measure(frames);
    let mut answer = super::step(app, frames, |_| {})?;
    let timings = app.game.simulation.take_timings();
    let parts = (timings.parts.iter())
        .map(|it| json!({ "plugin": it.plugin, "kind": it.work.name(), "name": it.name, "ms": milliseconds(it.time) }));
    answer["ms"] = json!(milliseconds(timings.total()));
    answer["plugins"] = timings.plugins().into_iter().map(|(name, time)| (name, milliseconds(time))).collect();
    answer["parts"] = parts.collect();
    answer["commands"] = json!(app.game.simulation.last_commands());
    Ok(answer)
}

fn write(game: &mut Game, target: &Target<'_>, choice: &str) -> Result<Json> {
    let simulation = &game.simulation;
    let Found { holder, ty, path, .. } = Found::new(simulation.world(), target)?;
    let files = simulation.subsystem::<Instances>().write_targets(simulation.world(), holder)?;
    let chosen = match choice {
        "" => files.first(),
        "scene" => files.iter().find(|it| it.is_scene),
        "prefab" => files.iter().find(|it| !it.is_scene),
        name => files.iter().find(|it| it.file == prefab_file(simulation.assets().folders(), name)),
    };
    let file = chosen.map(|it| it.file).ok_or_else(|| {
        let files: Vec<String> = files.iter().map(WriteTarget::to_string).collect();
        diagnostic!("`{}` cannot be written to `{choice}`, only to {}", target.object, files.join(" or "))
    })?;
    let written = game.write_back(holder, ty, &path, file)?;
    Ok(json!({ "file": written.file, "line": written.line, "fields": written.fields }))
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
