// Views of the plugin `pickups` 0.1.0, made by `kumiki bindings`.
// Keep only the fields that you use: a view is bound while all that it names exists.
// The defaults are the owner's in this version. A field that a view lacks takes the owner's too.

/// Collected by the first `Collector` that enters the object's sensor.
#[kumiki::component(of = "pickups.Pickup")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pickup {
    /// The points that it scores.
    pub worth: u32,
    /// The points of health that it gives.
    pub heals: i32,
    pub sound: kumiki::Asset,
}

/// Lets the object collect pickups.
#[kumiki::component(of = "pickups.Collector")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Collector {}

/// What the object leaves behind when it is defeated.
#[kumiki::component(of = "pickups.Loot")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loot {
    /// The names of prefabs, each with its chance from 0 to 1.
    pub drops: Vec<(kumiki::Asset, f32)>,
}

/// Spawns a pickup at the object's position, and respawns it after it is collected.
#[kumiki::component(of = "pickups.Spring")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spring {
    pub prefab: kumiki::Asset,
    /// The delay before the pickup respawns.
    pub seconds: f32,
}
