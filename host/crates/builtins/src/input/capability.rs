//! The plugin capability for actions, gamepads, the cursor and the window.

use glam::Vec2;
use kumiki::abi::controls::{Axes, ButtonState, Controls, Source};
use kumiki::abi::{RawContext, Text};
use kumiki_assets::SETTINGS_FILE;
use kumiki_assets::settings::{DEAD_ZONE, Stick};
use kumiki_base::{Code, diagnostic, did_you_mean, nearest};
use kumiki_sim::{Simulation, enter};

use super::{Input, WindowCommand};

pub static TABLE: Controls = Controls { button, action, axis, stick, set_cursor_grabbed, set_fullscreen };

extern "C" fn button(cx: &RawContext, source: Source, code: u16) -> ButtonState {
    enter(cx, |sim| sim.subsystem::<Input>().button(source, code))
}

extern "C" fn action(cx: &RawContext, source: Source, name: Text<'_>) -> ButtonState {
    enter(cx, |sim| match sim.subsystem::<Input>().bindings().action(name.get()) {
        Some(index) => sim.subsystem::<Input>().action(source, index),
        None => {
            report_unknown_control(sim, name.get(), false);
            ButtonState::default()
        }
    })
}

extern "C" fn axis(cx: &RawContext, source: Source, name: Text<'_>) -> Axes {
    axes(enter(cx, |sim| match sim.subsystem::<Input>().bindings().axis(name.get()) {
        Some(index) => sim.subsystem::<Input>().axis(source, index),
        None => {
            report_unknown_control(sim, name.get(), true);
            Vec2::ZERO
        }
    }))
}

extern "C" fn stick(cx: &RawContext, source: Source, is_right: bool) -> Axes {
    axes(enter(cx, |sim| {
        sim.subsystem::<Input>().stick(source, if is_right { Stick::Right } else { Stick::Left }, DEAD_ZONE)
    }))
}

extern "C" fn set_cursor_grabbed(cx: &RawContext, is_grabbed: bool) {
    enter(cx, |sim| sim.enqueue_for_subsystem(WindowCommand::GrabCursor(is_grabbed)));
}

extern "C" fn set_fullscreen(cx: &RawContext, is_fullscreen: bool) {
    enter(cx, |sim| sim.enqueue_for_subsystem(WindowCommand::Fullscreen(is_fullscreen)));
}

fn axes(Vec2 { x, y }: Vec2) -> Axes {
    Axes { x, y }
}

#[cold]
fn report_unknown_control(sim: &mut Simulation, name: &str, is_axis: bool) {
    let (plugin, (input, core)) = (sim.caller_name().to_owned(), sim.split::<Input>());
    let bindings = input.bindings();
    let kind = if is_axis { "axis" } else { "action" };
    core.problems.report_once(Code::UnknownAction, format!("{kind} `{name}`"), || {
        let (known, example): (Vec<&str>, String) = match is_axis {
            true => (bindings.axis_names().collect(), format!("a table `[axes.{name}]`")),
            false => (bindings.action_names().collect(), format!("`{name} = [..]` under `[actions]`")),
        };
        let error = diagnostic!("plugin `{plugin}` asks for the {kind} `{name}`, which is not in {SETTINGS_FILE}");
        if is_axis && bindings.action(name).is_some() {
            error.help("it is an action, so ask with `held` or `strength`")
        } else if !is_axis && bindings.axis(name).is_some() {
            error.help("it is an axis, so ask with `axis_2d`")
        } else if nearest(name, known.iter().copied()).is_some() {
            error.help(did_you_mean(name, known))
        } else {
            error.help(format!("add {example}")).help(did_you_mean(name, known))
        }
    });
}
