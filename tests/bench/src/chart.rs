//! The results that compare two programs, as bars in an SVG file.

use std::fmt::Write;

use crate::table::{Row, Target};

const LABEL_WIDTH: f64 = 370.0;
/// The length of a bar at a ratio of 1, and the greatest ratio that has room.
const UNIT: f64 = 180.0;
const WIDEST: f64 = 2.2;
const ROW_HEIGHT: f64 = 22.0;
const TOP: f64 = 52.0;

pub fn draw(rows: &[Row]) -> String {
    let bars = rows.iter().filter_map(|row| match row.target {
        Target::AtMost(limit) if row.unit == "x" && limit <= WIDEST => Some((row, limit)),
        _ => None,
    });
    let at = |ratio: f64| LABEL_WIDTH + UNIT * ratio.min(WIDEST);
    let (mut shapes, mut y) = (String::new(), TOP);
    for (row, limit) in bars {
        let (color, verdict) = if row.is_met() { ("#3b7fb8", "") } else { ("#d9822b", " missed") };
        let (what, measured, baseline) = (row.what.replace('&', "&amp;").replace('<', "&lt;"), row.measured, y + 12.0);
        let (label, length, mark) = (LABEL_WIDTH - 8.0, at(measured) - LABEL_WIDTH, at(limit) - 1.0);
        let figure = at(WIDEST) + 8.0;
        writeln!(shapes, "<text x='{label}' y='{baseline}' text-anchor='end'>{what}</text>").unwrap();
        writeln!(shapes, "<rect x='{LABEL_WIDTH}' y='{y}' width='{length:.0}' height='15' fill='{color}'/>").unwrap();
        writeln!(shapes, "<rect x='{mark:.0}' y='{}' width='2' height='19'/>", y - 2.0).unwrap();
        writeln!(shapes, "<text x='{figure}' y='{baseline}'>{measured:.2}×{verdict}</text>").unwrap();
        y += ROW_HEIGHT;
    }
    let (width, height, even) = (at(WIDEST) + 110.0, y + 8.0, at(1.0));
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' font-size='13'>\n\
        <rect width='{width}' height='{height}' fill='white'/>\n\
        <text x='12' y='20' font-weight='bold'>Kumiki's cost as a multiple of the other program's. Shorter is better; \
        the black mark is the target.</text>\n\
        <text x='{even}' y='42' text-anchor='middle' fill='#666'>1×</text>\n\
        <rect x='{even}' y='46' width='1' height='{}' fill='#aaa'/>\n\
        {shapes}</svg>\n",
        y - 46.0
    )
}
