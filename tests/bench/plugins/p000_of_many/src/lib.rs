//! A small plugin. The benchmark makes many of it, by writing other numbers over the one in its name.

use kumiki::prelude::*;

kumiki::plugin!();

#[component]
#[derive(Default)]
struct Age {
    seconds: f32,
}

#[processor]
fn grow_older(cx: &Context, mut ages: Query<&mut Age>) {
    for age in &mut ages {
        age.seconds += cx.delta();
    }
}
