//! Actions, gamepads, the cursor and the window.

use glam::Vec2;
use kumiki::abi::controls::{Controls, Reading, Source, Tilt};
use kumiki::abi::{RawContext, Text};
use kumiki_base::{Code, did_you_mean, is_near_miss};

use super::{command, enter};
use crate::assets::SETTINGS_FILE;
use crate::assets::settings::{DEAD_ZONE, Stick};
use crate::frame::Simulation;
use crate::frame::input::WindowCommand;
use crate::frame::queue::Action;

pub static TABLE: Controls = Controls { button, action, axis, stick, set_cursor_grabbed, set_fullscreen };

extern "C" fn button(cx: &RawContext, source: Source, code: u16) -> Reading {
    enter(cx, |sim| sim.input.button(source, code))
}

extern "C" fn action(cx: &RawContext, source: Source, name: Text<'_>) -> Reading {
    enter(cx, |sim| match sim.bindings().action(name.get()) {
        Some(place) => sim.input.action(source, place),
        None => {
            sim.report_unknown_control(name.get(), false);
            Reading::default()
        }
    })
}

extern "C" fn axis(cx: &RawContext, source: Source, name: Text<'_>) -> Tilt {
    tilt(enter(cx, |sim| match sim.bindings().axis(name.get()) {
        Some(place) => sim.input.axis(source, place),
        None => {
            sim.report_unknown_control(name.get(), true);
            Vec2::ZERO
        }
    }))
}

extern "C" fn stick(cx: &RawContext, source: Source, is_right: bool) -> Tilt {
    tilt(enter(cx, |sim| sim.input.stick(source, if is_right { Stick::Right } else { Stick::Left }, DEAD_ZONE)))
}

extern "C" fn set_cursor_grabbed(cx: &RawContext, is_grabbed: bool) {
    command(cx, Action::Window(WindowCommand::GrabCursor(is_grabbed)));
}

extern "C" fn set_fullscreen(cx: &RawContext, is_fullscreen: bool) {
    command(cx, Action::Window(WindowCommand::Fullscreen(is_fullscreen)));
}

fn tilt(Vec2 { x, y }: Vec2) -> Tilt {
    Tilt { x, y }
}

impl Simulation {
    #[cold]
    fn report_unknown_control(&mut self, name: &str, is_axis: bool) {
        let (plugin, bindings) = (&self.registry[self.caller()].name, self.input.bindings());
        let kind = if is_axis { "axis" } else { "action" };
        self.problems.report_once(Code::UnknownAction, format!("{kind} `{name}`"), || {
            let (hint, example) = match is_axis {
                true => (did_you_mean(name, bindings.axis_names()), format!("a table `[axes.{name}]`")),
                false => (did_you_mean(name, bindings.action_names()), format!("`{name} = [..]` under `[actions]`")),
            };
            let fix = if is_axis && bindings.action(name).is_some() {
                "; it is an action, so ask with `held` or `strength`".to_owned()
            } else if !is_axis && bindings.axis(name).is_some() {
                "; it is an axis, so ask with `axis_2d`".to_owned()
            } else if is_near_miss(&hint) {
                hint
            } else {
                format!("; add {example}{hint}")
            };
            format!("plugin `{plugin}` asks for the {kind} `{name}`, which is not in {SETTINGS_FILE}{fix}")
        });
    }
}
