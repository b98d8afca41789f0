//! The script commands that simulate player input and window events.

use std::ops::RangeInclusive;

use glam::Vec2;
use kumiki::PadButton;
use kumiki::abi::controls::PAD_LIMIT;
use kumiki::abi::screen::FINGER_LIMIT;
use kumiki_assets::settings::{Bindings, Stick, WINDOW_SIDES, button_named, button_names, pad_button};
use kumiki_base::{Result, diagnostic, did_you_mean};
use kumiki_builtins::input::{InputEvent, directions_of};

use super::words::unquoted;

pub const COMMANDS: &[&str] = &[
    "press", "release", "cursor", "mouse", "wheel", "stick", "trigger", "axis", "plug", "unplug", "touch", "window",
    "focus",
];

const DISTANCES: RangeInclusive<f64> = -1e6..=1e6;
const TILTS: RangeInclusive<f64> = -1.0..=1.0;
const SCALES: RangeInclusive<f64> = 0.25..=8.0;

/// Translates a command into input events.
pub fn events(command: &str, arguments: &str, bindings: &Bindings) -> Result<Vec<InputEvent>> {
    let words: Vec<&str> = arguments.split_whitespace().map(unquoted).collect();
    let is_down = command == "press";
    Ok(vec![match (command, words.as_slice()) {
        ("press" | "release", ["action", _, ..]) => {
            let name = unquoted(arguments.split_once(char::is_whitespace).unwrap_or_default().1.trim_start());
            let unknown = || diagnostic!("unknown action `{name}`").help(did_you_mean(name, bindings.action_names()));
            InputEvent::Action(bindings.action(name).ok_or_else(unknown)? as u16, is_down)
        }
        ("press" | "release", [name, rest @ ..]) => button_event(name, rest, is_down, bindings)?,
        ("cursor", [x, y]) => InputEvent::CursorAt(pair(x, y, DISTANCES)?),
        ("mouse", [x, y]) => InputEvent::MouseMotion(pair(x, y, DISTANCES)?),
        ("touch", [finger, "off"]) => InputEvent::Touch(finger_number(finger)?, None),
        ("touch", [finger, x, y]) => InputEvent::Touch(finger_number(finger)?, Some(pair(x, y, DISTANCES)?)),
        ("wheel", [y]) => InputEvent::Scroll(pair("0", y, DISTANCES)?),
        ("wheel", [x, y]) => InputEvent::Scroll(pair(x, y, DISTANCES)?),
        ("stick", [which, x, y, rest @ ..]) => {
            let [up, down, left, right] = directions_of(side(which, Stick::Left, Stick::Right)?);
            let (pad, tilt) = (pad(rest)?, pair(x, y, TILTS)?);
            return Ok([InputEvent::tilt(pad, left, right, tilt.x), InputEvent::tilt(pad, down, up, tilt.y)].concat());
        }
        ("trigger", [which, amount, rest @ ..]) => {
            let button = side(which, PadButton::LeftTrigger, PadButton::RightTrigger)?;
            InputEvent::Pad { pad: pad(rest)?, button, amount: number(amount, 0.0..=1.0)? }
        }
        ("axis", [name @ .., x, y]) if !name.is_empty() => {
            let name = name.join(" ");
            let name = unquoted(&name);
            let unknown = || diagnostic!("unknown axis `{name}`").help(did_you_mean(name, bindings.axis_names()));
            InputEvent::Axis(bindings.axis(name).ok_or_else(unknown)? as u16, pair(x, y, TILTS)?)
        }
        ("plug", rest) => InputEvent::Plug(pad(rest)?),
        ("unplug", rest) => InputEvent::Unplug(pad(rest)?),
        ("window", [width, height]) => return window(width, height, "1"),
        ("window", [width, height, scale]) => return window(width, height, scale),
        ("focus", ["on"]) => InputEvent::FocusGained,
        ("focus", ["off"]) => InputEvent::FocusLost,
        _ => return Err(diagnostic!("write it as `{command} {}`", usage(command))),
    }])
}

fn usage(command: &str) -> &'static str {
    match command {
        "press" | "release" => "KEY",
        "stick" => "left|right X Y [PAD]",
        "trigger" => "left|right AMOUNT [PAD]",
        "axis" => "NAME X Y",
        "window" => "WIDTH HEIGHT [SCALE]",
        "focus" => "on|off",
        "touch" => "FINGER X Y|off",
        _ => "X Y",
    }
}

/// A key's name takes precedence over an action's.
fn button_event(name: &str, rest: &[&str], is_down: bool, bindings: &Bindings) -> Result<InputEvent> {
    let button = button_named(name);
    if let Some(button) = button.and_then(|button| pad_button(button.code())) {
        return Ok(InputEvent::Pad { pad: pad(rest)?, button, amount: f32::from(is_down) });
    }
    let event = match (button, bindings.action(name)) {
        (Some(button), _) if is_down => InputEvent::Press(button),
        (Some(button), _) => InputEvent::Release(button),
        (None, Some(index)) => InputEvent::Action(index as u16, is_down),
        (None, None) => {
            let hint = did_you_mean(name, bindings.action_names().chain(button_names()));
            return Err(diagnostic!("unknown key or action `{name}`").help(hint));
        }
    };
    if rest.is_empty() {
        Ok(event)
    } else {
        Err(diagnostic!("nothing may follow `{name}`").help("write a line for each key"))
    }
}

fn window(width: &str, height: &str, scale: &str) -> Result<Vec<InputEvent>> {
    let (size, scale) = (pair(width, height, WINDOW_SIDES)?, number(scale, SCALES)?);
    if f64::from(size.max_element() * scale) > *WINDOW_SIDES.end() {
        return Err(diagnostic!("a side times the scale must be at most {}", WINDOW_SIDES.end()));
    }
    Ok(vec![InputEvent::Scale(scale), InputEvent::Resize(size)])
}

fn side<T>(word: &str, left: T, right: T) -> Result<T> {
    match word.to_lowercase().as_str() {
        "left" => Ok(left),
        "right" => Ok(right),
        _ => Err(diagnostic!("`{word}` must be `left` or `right`")),
    }
}

/// Parses the gamepad number at the end of a line, which defaults to 0.
fn pad(rest: &[&str]) -> Result<u8> {
    let written = if rest.is_empty() { "0".to_owned() } else { rest.join(" ") };
    let number = written.parse().ok().filter(|&number| usize::from(number) < PAD_LIMIT);
    number.ok_or_else(|| diagnostic!("`{written}` must be the number of a gamepad, from 0 to {}", PAD_LIMIT - 1))
}

fn finger_number(word: &str) -> Result<u8> {
    let number = word.parse().ok().filter(|&number| u32::from(number) < FINGER_LIMIT);
    number.ok_or_else(|| diagnostic!("`{word}` must be the number of a finger, from 0 to {}", FINGER_LIMIT - 1))
}

fn pair(x: &str, y: &str, range: RangeInclusive<f64>) -> Result<Vec2> {
    Ok(Vec2::new(number(x, range.clone())?, number(y, range)?))
}

fn number(word: &str, range: RangeInclusive<f64>) -> Result<f32> {
    let number = word.parse().ok().filter(|number| range.contains(number)).map(|number: f64| number as f32);
    number.ok_or_else(|| diagnostic!("`{word}` must be a number from {} to {}", range.start(), range.end()))
}
