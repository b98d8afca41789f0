//! A line graph of recent frame times, newest at the right.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, Color32, FontId, Sense, Stroke, Ui, pos2, vec2};
use kumiki_sim::profiler::HISTORY_FRAMES;

const HEIGHT: f32 = 72.0;

pub struct Series<'a> {
    pub name: &'a str,
    pub times: &'a VecDeque<Duration>,
    pub color: Color32,
}

/// `budget` is the time that a frame may take, and is drawn as a horizontal line.
pub fn plot(ui: &mut Ui, all: &[Series<'_>], budget: Duration) {
    let milliseconds = |time: Duration| time.as_secs_f32() * 1e3;
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let (area, faint) = (response.rect, ui.visuals().weak_text_color());
    let mut sorted: Vec<Duration> = all.iter().flat_map(|series| series.times).copied().collect();
    sorted.sort_unstable();
    // Scale to the 98th percentile, so that one long stall does not flatten the graph.
    let top = milliseconds(sorted.get(sorted.len() * 49 / 50).map_or(budget, |&long| long.max(budget))) * 1.5;
    let height_of = |time: Duration| area.bottom() - 1.0 - (HEIGHT - 2.0) * (milliseconds(time) / top).min(1.0);
    painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
    painter.hline(area.x_range(), height_of(budget), Stroke::new(1.0_f32, faint));
    let (corner, label) = (pos2(area.left() + 3.0, height_of(budget)), format!("{:.1} ms", milliseconds(budget)));
    painter.text(corner, Align2::LEFT_BOTTOM, label, FontId::proportional(10.0), faint);
    let step = area.width() / (HISTORY_FRAMES - 1) as f32;
    for series in all {
        let points = series.times.iter().rev().enumerate();
        let points = points.map(|(age, &time)| pos2(area.right() - age as f32 * step, height_of(time)));
        painter.line(points.collect(), Stroke::new(1.0_f32, series.color));
    }
    ui.horizontal_wrapped(|ui| {
        for Series { name, times, color } in all {
            let Some(longest) = times.iter().copied().max().map(milliseconds) else { continue };
            let mean = milliseconds(times.iter().sum()) / times.len() as f32;
            ui.colored_label(*color, format!("{name} {mean:.2} ms (at most {longest:.2})"));
        }
    });
}
