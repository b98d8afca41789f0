//! The conditions of `expect` and `until`.

use kumiki_base::{Result, diagnostic};
use kumiki_sim::inspect::{self, Target};
use kumiki_world::World;
use serde_json::{Value as Json, json};

use super::words::{json_and_rest, target};
use crate::play::App;

const OPERATORS: [&str; 6] = ["==", "!=", "<=", ">=", "<", ">"];

pub struct Condition<'a> {
    target: Target<'a>,
    operator: &'static str,
    value: Json,
}

impl<'a> Condition<'a> {
    /// Returns the rest of the line too, or `None` if a part is missing.
    pub fn parse(text: &'a str) -> Result<Option<(Self, &'a str)>> {
        let Some((target, rest)) = target(text).filter(|(_, rest)| !rest.is_empty()) else { return Ok(None) };
        let written = OPERATORS.into_iter().find_map(|operator| Some((operator, rest.strip_prefix(operator)?)));
        let (operator, rest) = written.unwrap_or(("==", rest));
        let (value, rest) = json_and_rest(rest)?;
        if operator.starts_with(['<', '>']) && !value.is_number() {
            return Err(diagnostic!("`{operator}` compares numbers, and {value} is none"));
        }
        Ok(Some((Self { target, operator, value }, rest)))
    }

    pub fn check(&self, world: &World) -> Result<()> {
        let Self { target, operator, value } = self;
        if *operator == "==" {
            return inspect::expect(world, target, value);
        }
        let found = inspect::get(world, target)?;
        // Numbers that are equal within the tolerance are neither less nor greater.
        let is_equal = inspect::expect(world, target, value).is_ok();
        let holds = match (*operator, found.as_f64().zip(value.as_f64())) {
            ("!=", _) => inspect::set(world, target, value).map(|_| !is_equal)?,
            (_, None) => false,
            _ if is_equal => operator.ends_with('='),
            (_, Some((found, value))) => (found < value) == operator.starts_with('<'),
        };
        let mismatch = || diagnostic!("{} of `{}` is {found}, not {operator} {value}", target.path, target.object);
        holds.then_some(()).ok_or_else(mismatch)
    }

    /// Runs frames until it holds. Its object may be spawned meanwhile.
    pub(super) fn wait(&self, app: &mut App, limit: u64) -> Result<Json> {
        let mut frames = 0;
        while let Err(error) = self.check(app.game.simulation.world()) {
            if frames == limit || app.is_over() {
                return Err(error.context(format_args!("after {frames} frames")));
            }
            app.step();
            app.show(1.0)?;
            frames += 1;
        }
        Ok(json!({ "frame": app.game.simulation.frame() }))
    }
}
