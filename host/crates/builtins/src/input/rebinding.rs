//! The player's own bindings, which the profile keeps.

use kumiki::abi::access::RESOURCES;
use kumiki::abi::controls::{PlayerBindings, Rebinding};
use kumiki::abi::{RawContext, Sink, Slice};
use kumiki::value::{Reader, to_bytes};
use kumiki::{InputButton, Key};
use kumiki_assets::settings::{Bindings, DIRECTIONS};
use kumiki_base::{Code, diagnostic, did_you_mean};
use kumiki_sim::{Core, SubsystemCommand, enter};
use kumiki_world::World;

use super::Input;

pub static TABLE: Rebinding = Rebinding { bindings, rebind };

struct Rebind(Option<(String, Vec<InputButton>)>);

impl SubsystemCommand for Rebind {
    type Target = Input;
    const KIND: &'static str = "rebind";

    fn apply(self, input: &mut Input, core: &mut Core<'_>) -> bool {
        let Some(PlayerBindings { buttons }) = crate::profile_resource(core.world) else { return false };
        match self.0 {
            Some((name, own)) => _ = buttons.insert(name, own),
            None => buttons.clear(),
        }
        input.read_player_bindings(core.world);
        input.is_rebound = true;
        true
    }
}

impl Input {
    pub(super) fn read_player_bindings(&mut self, world: &World) {
        let none = PlayerBindings::default();
        let stored = world.builtin_ref(RESOURCES, world.types.key_of::<PlayerBindings>()).unwrap_or(&none);
        if *stored != self.player_bindings {
            self.player_bindings = stored.clone();
            self.update_active_bindings();
        }
    }

    pub(super) fn update_active_bindings(&mut self) {
        self.active = self.with_player_bindings();
        if self.caret.is_some() {
            // What the player types into a field must not also play the game.
            let is_typing =
                |button: &InputButton| Key::ALL.iter().any(|&key| key != Key::Escape && *button == key.into());
            lists(&mut self.active).for_each(|(_, buttons)| buttons.retain(|button| !is_typing(button)));
        }
    }

    fn with_player_bindings(&self) -> Bindings {
        let mut bindings = self.bindings.clone();
        for (name, buttons) in lists(&mut bindings) {
            self.player_bindings.buttons.get(&name).inspect(|own| buttons.clone_from(own));
        }
        bindings
    }
}

fn lists(Bindings { actions, axes }: &mut Bindings) -> impl Iterator<Item = (String, &mut Vec<InputButton>)> {
    let directions = axes.iter_mut().flat_map(|axis| {
        let names = DIRECTIONS.map(|direction| format!("{}.{direction}", axis.name));
        names.into_iter().zip(&mut axis.directions)
    });
    actions.iter_mut().map(|action| (action.name.clone(), &mut action.buttons)).chain(directions)
}

extern "C" fn bindings(cx: &RawContext, mut out: Sink<'_>) {
    enter(cx, |sim| {
        let input = sim.subsystem::<Input>();
        let listed = lists(&mut input.bindings.clone())
            .enumerate()
            .filter_map(|(index, (name, buttons))| {
                let own = input.player_bindings.buttons.get(&name);
                let is_used = index < input.bindings.actions.len() || !buttons.is_empty() || own.is_some();
                is_used.then(|| (name, own.unwrap_or(buttons).clone()))
            })
            .collect::<Vec<_>>();
        out.append(&to_bytes(&listed));
    });
}

extern "C" fn rebind(cx: &RawContext, change: Slice<'_, u8>) {
    enter(cx, |sim| {
        let change = Rebind(Reader::new(change.get()).read_new());
        let known: Vec<String> = lists(&mut sim.subsystem::<Input>().bindings.clone()).map(|(name, _)| name).collect();
        let Some((name, _)) = change.0.as_ref().filter(|(name, _)| !known.contains(name)) else {
            return sim.enqueue_for_subsystem(change);
        };
        let error = diagnostic!("plugin `{}` rebinds `{name}`, which is not in kumiki.toml", sim.caller_name());
        sim.problems
            .report_distinct(Code::UnknownAction, &error.help(did_you_mean(name, known.iter().map(String::as_str))));
    });
}
