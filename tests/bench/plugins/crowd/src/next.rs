//! The plugin after an edit: `Health` has gained a field and lost one.

mod people;

#[kumiki::component]
#[derive(Default)]
struct Health {
    armor: u32,
    points: u32,
    regeneration: f32,
}
