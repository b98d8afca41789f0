//! Random commands, and the scripts that make a scripted plugin enqueue them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

pub const PLUGINS: [&str; 3] = ["alpha", "beta", "gamma"];
pub const LAYERS: [&str; 3] = ["back", "middle", "front"];

/// Targets are drawn from the newest objects, so that commands often hit the same object.
const RECENT_OBJECTS: usize = 7;

/// What each of [`PLUGINS`] enqueues in one frame.
pub type Frame = [Vec<Command>; 3];

#[derive(Clone, Debug)]
pub struct Command {
    /// An object's number. Object 3 is named `o3`.
    pub target: usize,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    Spawn {
        layer: usize,
        as_actor: bool,
    },
    Destroy,
    Add(Part, i32),
    Remove(Part),
    Enable(Part, bool),
    Activate(bool),
    Parent(usize),
    Unparent,
    Move(usize),
    Increase(i32),
    Triple,
    Append(i32),
    /// A message whose handler in `runner` enqueues more commands.
    Errand {
        runner: &'static str,
        commands: Vec<Command>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Part {
    Counter,
    Tag,
    Actor,
}

impl Part {
    /// Each plugin has an `Actor` of its own.
    pub fn type_name(self, plugin: &str) -> String {
        let owner = if matches!(self, Self::Actor) { plugin } else { "alpha" };
        format!("{owner}.{self:?}")
    }

    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub fn frames() -> impl Strategy<Value = Vec<Frame>> {
    // A script can nest a list of commands once, and deeper than that only single ones.
    let in_handler = prop_oneof![4 => simple(), 1 => errand(vec(simple(), 1))];
    let command = prop_oneof![4 => simple(), 1 => errand(vec(in_handler, 1..4))];
    vec(proptest::array::uniform3(vec(command, 0..6)), 1..7)
}

fn aimed(action: impl Strategy<Value = Action>) -> impl Strategy<Value = Command> {
    (0..RECENT_OBJECTS, action).prop_map(|(target, action)| Command { target, action })
}

fn errand(commands: impl Strategy<Value = Vec<Command>>) -> impl Strategy<Value = Command> {
    aimed((select(&PLUGINS), commands).prop_map(|(runner, commands)| Action::Errand { runner, commands }))
}

fn simple() -> impl Strategy<Value = Command> {
    let part = || select(&[Part::Counter, Part::Tag, Part::Actor]);
    aimed(prop_oneof![
        4 => (0..LAYERS.len(), any::<bool>()).prop_map(|(layer, as_actor)| Action::Spawn { layer, as_actor }),
        2 => Just(Action::Destroy),
        4 => (part(), 0..10).prop_map(|(part, value)| Action::Add(part, value)),
        2 => part().prop_map(Action::Remove),
        2 => (part(), any::<bool>()).prop_map(|(part, on)| Action::Enable(part, on)),
        2 => any::<bool>().prop_map(Action::Activate),
        4 => (0..RECENT_OBJECTS).prop_map(Action::Parent),
        1 => Just(Action::Unparent),
        2 => (0..LAYERS.len()).prop_map(Action::Move),
        3 => prop_oneof![(1..10).prop_map(Action::Increase), Just(Action::Triple), (0..10).prop_map(Action::Append)],
    ])
}

/// Gives each spawn a number of its own, and turns each drawn target into the number of a recent object.
pub fn name_objects(frames: &mut [Frame], mut objects: usize) {
    fn name(command: &mut Command, objects: &mut usize) {
        let known = *objects;
        let recent = |drawn: usize| known - 1 - drawn % known;
        command.target = recent(command.target);
        match &mut command.action {
            Action::Spawn { .. } => (command.target, *objects) = (known, known + 1),
            Action::Parent(parent) => *parent = recent(*parent),
            Action::Errand { commands, .. } => commands.iter_mut().for_each(|command| name(command, objects)),
            _ => {}
        }
    }
    frames.iter_mut().flatten().flatten().for_each(|command| name(command, &mut objects));
}

pub fn script(commands: &[Command]) -> String {
    joined(commands, "; ")
}

fn joined(commands: &[Command], separator: &str) -> String {
    commands.iter().map(instruction).collect::<Vec<_>>().join(separator)
}

fn instruction(Command { target, action }: &Command) -> String {
    let object = format!("o{target}?");
    match action {
        Action::Spawn { layer, as_actor: false } => format!("spawn o{target} {}", LAYERS[*layer]),
        Action::Spawn { layer, as_actor: true } => format!("spawn_actor o{target} {}", LAYERS[*layer]),
        Action::Destroy => format!("destroy {object}"),
        Action::Add(Part::Actor, _) => format!("add {object} actor"),
        Action::Add(part, value) => format!("add {object} {} {value}", part.word()),
        Action::Remove(part) => format!("remove {object} {}", part.word()),
        Action::Enable(part, on) => format!("enable {object} {} {on}", part.word()),
        Action::Activate(on) => format!("activate {object} {on}"),
        Action::Parent(parent) => format!("parent {object} o{parent}?"),
        Action::Unparent => format!("unparent {object}"),
        Action::Move(layer) => format!("move {object} {}", LAYERS[*layer]),
        Action::Increase(amount) => format!("patch {object} +{amount}"),
        Action::Triple => format!("patch {object} *3"),
        Action::Append(digit) => format!("append {object} {digit}"),
        Action::Errand { runner, commands } => format!("errand {object} {runner} {}", joined(commands, " & ")),
    }
}
