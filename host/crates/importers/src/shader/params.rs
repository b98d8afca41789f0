//! The named values and images of a shader, and the `ShaderParams` that fill them.

use kumiki::{ShaderParams, Value};
use kumiki_base::{Result, diagnostic, did_you_mean};
use kumiki_world::values::{color, float};

use super::{Shader, ShaderKind};
use crate::srgb::decode;

impl Shader {
    /// Fails if the shader is of another kind, or if a parameter does not fit it.
    pub fn check_use(&self, kind: ShaderKind, params: Option<&ShaderParams>) -> Result<()> {
        let error = |error: kumiki_base::Diagnostic| Err(error.in_file(&self.file));
        if self.kind != kind {
            return error(diagnostic!("it is used as {}", kind.requirement()));
        }
        for (name, value) in params.iter().flat_map(|params| &params.values) {
            let Some(&(_, width)) = self.values.iter().find(|(known, _)| known == name) else {
                let hint = did_you_mean(name, self.values.iter().map(|(known, _)| known.as_str()));
                return error(diagnostic!("it declares no `var<uniform> {name}`").help(hint));
            };
            if row(value, width).is_none() {
                let others = if width == 1 { String::new() } else { format!(", a list of {width}") };
                let color = if width > 2 { ", or a color" } else { "" };
                return error(diagnostic!("the value for `{name}` must be a finite number{others}{color}"));
            }
        }
        match params.iter().flat_map(|params| params.images.keys()).find(|name| !self.images.contains(name)) {
            Some(name) => error(
                diagnostic!("it declares no `var {name}: texture_2d<f32>`")
                    .help(did_you_mean(name, self.images.iter().map(String::as_str))),
            ),
            None => Ok(()),
        }
    }

    /// Appends a row for each value, and sets the W of the row before them to a bit for each one that is given.
    pub fn append_values(&self, params: &ShaderParams, rows: &mut Vec<[f32; 4]>) {
        let mask_row = rows.len() - 1;
        for (index, (name, width)) in self.values.iter().enumerate() {
            let given = params.values.get(name).and_then(|value| row(value, *width));
            rows[mask_row][3] += f32::from(u16::from(given.is_some()) << index);
            rows.push(given.unwrap_or_default());
        }
    }

    /// WGSL that copies those rows into the shader's variables.
    pub(super) fn value_reader(values: &[(String, usize)]) -> String {
        let copy = |(index, (name, width)): (usize, &(String, usize))| {
            let (given, lanes) = (format!("(u32(data_row(start).w) & {}u) != 0u", 1 << index), &"xyzw"[..*width]);
            format!("if {given} {{ {name}_own = data_row(start + {}u).{lanes}; }}\n", index + 1)
        };
        format!("fn read_values(start: u32) {{\n{}}}\n", values.iter().enumerate().map(copy).collect::<String>())
    }
}

fn row(value: &Value, width: usize) -> Option<[f32; 4]> {
    let row = match value {
        Value::List(items) if items.len() == width => {
            let numbers: Vec<f64> = items.iter().map(float).collect::<Option<_>>()?;
            std::array::from_fn(|lane| numbers.get(lane).map_or(0.0, |&number| number as f32))
        }
        Value::Text(_) => return row(&color(value).ok()?, width),
        &Value::Color([r, g, b, a]) if width > 2 => [decode(r), decode(g), decode(b), a],
        number => [float(number)? as f32; 4],
    };
    row.iter().all(|number| number.is_finite()).then_some(row)
}
