// Views of the plugin `aseprite` 0.1.0, made by `kumiki bindings`.
// Keep only the fields that you use: a view is bound while all that it names exists.
// The defaults are the owner's in this version. A field that a view lacks takes the owner's too.

/// Plays a tag of an Aseprite file on the object's `Sprite`, on the layer's clock.
#[kumiki::component(of = "aseprite.Animation")]
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// An .aseprite file or an exported .json sheet. Setting `Sprite.path` to one sets this too.
    pub file: kumiki::Asset,
    /// The tag to play, or empty for all frames. Changing it starts that tag from its beginning.
    pub tag: String,
    /// The layers and groups to show. With none, the visible ones are shown.
    pub layers: Vec<String>,
    pub speed: f32,
    /// If false, a tag that would repeat for ever plays once. A tag with a repeat count plays that often.
    pub looping: bool,
    /// The seconds since the tag began. Set it to 0 to play the tag again.
    pub time: f64,
    /// Set by the plugin: whether the tag has finished, and holds its last frame.
    pub ended: bool,
    /// Set by the plugin: the tag that `time` is for.
    pub playing: String,
}

impl Default for Animation {
    fn default() -> Self {
        Self { file: Default::default(), tag: Default::default(), layers: Default::default(), speed: 1.0, looping: true, time: 0.0, ended: false, playing: Default::default() }
    }
}

/// Sent to the object when its tag ends, and each time that a looping one starts over. A coroutine waits for it with
/// `co.message::<TagEnded>()`.
#[kumiki::message(of = "aseprite.TagEnded")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TagEnded {
    pub tag: String,
}

/// Finds a slice, such as a hitbox, of an object that has an `Animation`. Gives `None` in a frame that lacks it.
#[kumiki::service(of = "aseprite.slice")]
#[allow(dead_code)]
pub fn slice(cx: &kumiki::ReadContext, object: kumiki::Object, name: String) -> kumiki::Result<Option<Slice>>;

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct Slice {
    pub center: kumiki::glam::Vec2,
    pub size: kumiki::glam::Vec2,
    /// The center, if the slice has no pivot.
    pub pivot: kumiki::glam::Vec2,
    /// For `Sprite.border`, if it is a nine-slice.
    pub border: [u32; 4],
}
