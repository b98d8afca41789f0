//! Each plugin's build and state, with buttons to switch it off or roll it back.

use egui::{Id, Ui};
use kumiki_native::plugins::PluginAction;
use kumiki_runtime::{Game, PluginReport, PluginState};
use kumiki_sim::Reload;

pub fn show(ui: &mut Ui, game: &mut Game) {
    // The error stays on screen until the next action.
    let error_id = Id::unique("plugin refusal");
    if let Some(error) = ui.data(|data| data.get_temp::<Option<String>>(error_id)).flatten() {
        ui.colored_label(ui.visuals().error_fg_color, error);
    }
    let reports = game.plugin_reports();
    if reports.is_empty() {
        ui.weak("There are no plugins.");
    }
    for report in &reports {
        if let Some(action) = ui.horizontal_wrapped(|ui| heading(ui, report)).inner {
            let error: Option<String> =
                game.apply_plugin_action(&report.name, action).err().map(|error| error.to_string());
            ui.data_mut(|data| _ = data.insert_temp(error_id, error));
        }
        ui.indent(&report.name, |ui| details(ui, report));
    }
}

fn heading(ui: &mut Ui, report: &PluginReport) -> Option<PluginAction> {
    let name = ui.strong(&report.name);
    if let Some(file) = &report.file {
        name.on_hover_text(file.display().to_string());
    }
    if let Some(version) = &report.version {
        ui.weak(version);
    }
    let color = match report.state {
        PluginState::Running => ui.visuals().text_color(),
        PluginState::Waiting | PluginState::Off | PluginState::Absent => ui.visuals().warn_fg_color,
        PluginState::Suspended | PluginState::Crashed => ui.visuals().error_fg_color,
    };
    ui.colored_label(color, report.state.name());
    let mut chosen = None;
    for &action in &report.actions {
        let (text, help) = match action {
            PluginAction::Off => ("Switch off", "Unloads the plugin. Its data is kept."),
            PluginAction::On => ("Switch on", "Loads the plugin again."),
            PluginAction::Previous => ("Previous build", "Reloads the build before this one, until a new one arrives."),
            PluginAction::Latest => ("Latest build", "Reloads the build that is in the plugins folder."),
        };
        chosen = chosen.or(ui.small_button(text).on_hover_text(help).clicked().then_some(action));
    }
    chosen
}

fn details(ui: &mut Ui, report: &PluginReport) {
    if let Some(reason) = &report.reason {
        ui.label(reason);
    }
    let Some(Reload { at, frame, took, migrated }) = &report.last_reload else { return };
    let age = match at.elapsed().as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds => format!("{} min", seconds / 60),
    };
    let back = if report.is_rolled_back { " (the previous code)" } else { "" };
    ui.weak(format!("build {}{back}, loaded {age} ago at frame {frame} in {} ms", report.build, took.as_millis()));
    for line in migrated {
        ui.label(line);
    }
}
