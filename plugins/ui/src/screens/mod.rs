//! The behaviors of the ready screens in `assets/prefabs/ui`. A game's own screens can use them too.

mod dialogue;
mod options;
mod rebinding;
mod save_slots;

use kumiki::Bundle;
use kumiki::prelude::*;

use crate::widgets::{Panel, ancestry};

/// On a button, destroys the modal panel around it: by a click, by Escape or by the pad's east button.
#[behavior]
#[derive(Default)]
struct Close;

impl Behavior for Close {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let modal_of =
            |it: Object| ancestry(cx, it).find(|&it| cx.get::<Blocker>(it).is_ok_and(|blocker| blocker.modal));
        let Some(screen) = modal_of(me).filter(|&it| cx.has::<Panel>(it)) else { return Ok(()) };
        let cancels = cx.input().pressed(Key::Escape) || cx.input().pressed(PadButton::East);
        let has_keys = || {
            Ok::<_, Error>(
                cx.query::<(Object, &Button)>()?
                    .iter()
                    .any(|(it, button)| button.has_keys && modal_of(it) == Some(screen)),
            )
        };
        if cx.get::<Button>(me).is_ok_and(|button| button.clicked) || cancels && has_keys()? {
            cx.destroy(screen);
        }
        Ok(())
    }
}

fn spawn_row(cx: &Context, list: Object, name: &str, components: impl Bundle) -> Result<Object> {
    let row = cx.spawn(cx.layer_of(list)?, name, components);
    cx.set_parent(row, list);
    Ok(row)
}
