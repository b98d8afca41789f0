//! What each coroutine of an object waits for, and where.

use egui::Ui;
use kumiki::Object;
use kumiki_sim::{CoroutineReport, CoroutineState, Simulation, WaitReport};

use crate::request::Request;

/// More would crowd out the components and be slow to draw.
const SHOWN_LIMIT: usize = 50;

/// Draws nothing for an object without coroutines.
pub fn show(ui: &mut Ui, simulation: &mut Simulation, object: Object, requests: &mut Vec<Request>) {
    let reports = simulation.coroutines_on(object);
    if reports.is_empty() {
        return;
    }
    ui.separator();
    ui.strong("Coroutines");
    for (index, report) in reports.iter().enumerate().take(SHOWN_LIMIT) {
        ui.horizontal_wrapped(|ui| {
            ui.label(&report.name);
            match report.state {
                CoroutineState::Held => ui.colored_label(ui.visuals().error_fg_color, report.state.name()),
                CoroutineState::Waiting if report.waits.len() > 1 && report.is_race => {
                    ui.weak("waits for the first of")
                }
                CoroutineState::Waiting => ui.weak("waits for"),
                state => ui.weak(state.name()),
            };
            if ui.small_button("Restart").on_hover_text("Begin again from its arguments; its steps run again").clicked()
            {
                requests.push(Request::Restart(report.id));
            }
        });
        ui.indent(("coroutine", index), |ui| details(ui, report));
    }
    if reports.len() > SHOWN_LIMIT {
        ui.weak(format!("and {} more", reports.len() - SHOWN_LIMIT));
    }
}

fn details(ui: &mut Ui, report: &CoroutineReport) {
    if let Some(reason) = &report.reason {
        ui.weak(reason);
    }
    for WaitReport { what, file, line, .. } in report.waits.iter().take(SHOWN_LIMIT) {
        ui.horizontal_wrapped(|ui| {
            ui.label(what);
            let short = file.rsplit(['/', '\\']).next().unwrap_or(file);
            ui.weak(format!("{short}:{line}")).on_hover_text(format!("{file}:{line}"));
        });
    }
}
