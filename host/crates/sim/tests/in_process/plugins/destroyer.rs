//! Destroys the object that gets a ping, before `alpha` handles it.

use kumiki::prelude::*;

kumiki::plugin!();

#[message(of = "alpha.Ping")]
#[derive(Default)]
struct Ping {
    trail: String,
}

#[handler(before = "alpha.hear_ping")]
fn explode(cx: &Context, me: Object, _: &Ping) {
    cx.destroy(me);
}
