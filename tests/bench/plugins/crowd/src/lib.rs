//! Many objects to reload and to snapshot. `next.rs` is the same plugin after an edit.

mod people;

#[kumiki::component]
#[derive(Default)]
struct Health {
    points: u32,
    regeneration: f32,
    is_shielded: bool,
}
