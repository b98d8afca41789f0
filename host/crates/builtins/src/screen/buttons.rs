//! Focus, hover, press and click.
//!
//! This runs before any plugin code in the frame, so the press that opens a menu cannot also click one of its buttons.

use glam::{IVec2, Vec2};
use kumiki::abi::frame::InputState;
use kumiki::{Blocker, Button, Clicked, Field, InputButton, MouseButton, Object};
use kumiki_base::{Result, diagnostic};
use kumiki_sim::{Command, Core, SCENE_DIGEST, Simulation, Subsystem, SubsystemRegistry};

use super::targets::{Target, list_targets, menu_layer, neighbor};
use super::{Screen, capability};
use crate::input::MenuInput;

#[derive(Default)]
pub struct Buttons {
    menu: Menu,
    /// The buttons that take input. The list is reused to avoid allocating in every frame.
    targets: Vec<Target>,
}

/// The rest of a menu's state is in its buttons. Field names here are part of the save format.
#[derive(Clone, Copy, Default, Field)]
struct Menu {
    /// The button that the engine last gave the focus to.
    focus: Object,
    /// The button on which the mouse was pressed, until it is released.
    armed: Object,
}

impl Subsystem for Buttons {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_type::<Button>();
        registry.add_type::<Blocker>();
        registry.add_type::<Clicked>();
        registry.add_capability(&capability::TABLE);
        registry
            .add_save_part::<Self, Menu>("screen", |it, _, _| it.menu, |it, menu, _, _| it.menu = menu)
            .compare_as(SCENE_DIGEST);
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn begin_frame(&mut self, core: &mut Core<'_>) {
        let ty = core.world.types.key_of::<Button>();
        for index in 0..core.world.types[ty].tables().len() {
            let table = core.world.types[ty].tables()[index];
            for button in core.world.builtin_column_mut::<Button>(table, ty).unwrap_or_default() {
                (button.hovered, button.pressed, button.clicked, button.has_keys) = Default::default();
            }
        }
        let Some(layer) = menu_layer(core.world) else {
            self.menu.armed = Object::NONE;
            return;
        };
        let mut targets = std::mem::take(&mut self.targets);
        let input = core.input.get();
        list_targets(core.world, Screen::new(core.settings, &input), layer, &mut targets);
        let hovered = topmost_under_cursor(&targets);
        let focus = self.move_focus(&input, &targets, hovered);
        let confirmed = focus.filter(|&focus| {
            MenuInput::of(&input).confirms && targets.iter().any(|it| it.object == focus && !it.button.keeps_confirm)
        });
        let clicked = self.update_click(&input, hovered).or(confirmed);
        for Target { object, .. } in targets.drain(..) {
            let is_held = hovered == Some(object) && self.menu.armed == object;
            if let Some(button) = core.world.builtin_mut::<Button>(object, ty) {
                let [focused, hovered, clicked] = [focus, hovered, clicked].map(|chosen| chosen == Some(object));
                *button =
                    Button { focused, has_keys: focused, hovered, clicked, pressed: is_held || clicked, ..*button };
            }
        }
        self.targets = targets;
        if let Some(object) = clicked {
            let message = core.world.stage_builtin(core.world.types.key_of::<Clicked>(), Clicked {});
            core.enqueue(Command::Send(object, message));
        }
    }
}

impl Buttons {
    fn move_focus(&mut self, input: &InputState, targets: &[Target], hovered: Option<Object>) -> Option<Object> {
        let usable = || targets.iter().filter(|target| !target.button.locked);
        let marked = || usable().filter(|target| target.button.focused);
        // A `focused` flag that the engine did not set was set by the game, and takes priority.
        let current = marked().find(|target| target.object != self.menu.focus).or_else(|| marked().next());
        let current = current.or_else(|| usable().next())?;
        // A stationary cursor does not take the focus, so that the keys can move it.
        let Button { keeps_left_right, keeps_up_down, keeps_confirm, .. } = current.button;
        let has_moved = input.cursor_motion != [0.0; 2] && !keeps_confirm;
        let pointed = hovered.filter(|_| has_moved || input.pressed.contains(left_button()));
        let step = MenuInput::of(input).step * IVec2::new((!keeps_left_right).into(), (!keeps_up_down).into());
        let stepped = neighbor(current.center, step, usable());
        self.menu.focus = stepped.or(pointed).unwrap_or(current.object);
        Some(self.menu.focus)
    }

    /// Returns the clicked button: the one on which the mouse was pressed and is now released.
    fn update_click(&mut self, input: &InputState, hovered: Option<Object>) -> Option<Object> {
        let armed = &mut self.menu.armed;
        let [pressed, released, held] =
            [&input.pressed, &input.released, &input.held].map(|it| it.contains(left_button()));
        // If a frame has both a press and a release, the press came first unless the button is still held.
        if pressed && !held {
            *armed = hovered.unwrap_or_default();
        }
        let clicked = hovered.filter(|hovered| released && hovered == armed);
        if pressed || !held {
            *armed = hovered.filter(|_| held).unwrap_or_default();
        }
        clicked
    }
}

/// Where in the window a click reaches this button, or why none would.
pub fn click_position(simulation: &Simulation, button: Object) -> Result<Vec2> {
    let (world, screen, mut targets) = (simulation.world(), Screen::of(simulation), Vec::new());
    let refusal = |why: &str| diagnostic!("{} cannot be clicked, because {why}", world.describe(button));
    if !world.has(button, world.types.key_of::<Button>()) {
        return Err(refusal("it has no `Button`"));
    }
    let unreachable =
        || refusal("it is inactive, hidden or paused, or a later layer has buttons, or a modal `Blocker` is up");
    let layer = menu_layer(world).ok_or_else(unreachable)?;
    list_targets(world, screen, layer, &mut targets);
    let target = targets.drain(..).find(|target| target.object == button).ok_or_else(unreachable)?;
    list_targets(world, Screen { cursor: target.center, ..screen }, layer, &mut targets);
    match topmost_under_cursor(&targets) {
        _ if target.button.locked => Err(refusal("it is locked")),
        Some(top) if top == button => Ok(screen.to_window(simulation, target.center)),
        _ => Err(refusal("it is off the screen, or clipped, or something covers it")),
    }
}

/// A locked button blocks those under it.
fn topmost_under_cursor(targets: &[Target]) -> Option<Object> {
    let under = targets.iter().filter_map(|target| Some((target.height_under_cursor?, target)));
    let (_, topmost) = under.max_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal))?;
    (!topmost.button.locked).then_some(topmost.object)
}

fn left_button() -> u16 {
    InputButton::from(MouseButton::Left).code()
}
