// Views of the plugin `ui` 0.1.0, made by `kumiki bindings`.
// Keep only the fields that you use: a view is bound while all that it names exists.
// The defaults are the owner's in this version. A field that a view lacks takes the owner's too.

/// The keys' and the pads' steps in this frame, with repeats.
#[kumiki::resource(of = "ui.Steps")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Steps {
    pub step: kumiki::glam::IVec2,
    pub frames_held: u32,
}

/// What the widgets were last laid out and drawn from.
#[kumiki::resource(of = "ui.Shown")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shown {}

/// The plugin sends this to itself, to act once the game has made this frame's changes.
#[kumiki::message(of = "ui.Refresh")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Refresh {
    /// It goes to the back of the queue once, to come after what hooks and handlers ask for.
    pub has_waited: bool,
}

/// On the root of the prefab `ui/dialogue`. A click or a confirm key finishes the line, and then goes to the next. After
/// the last, the object is destroyed.
#[kumiki::component(of = "ui.Dialogue")]
#[derive(Clone, Debug, PartialEq)]
pub struct Dialogue {
    pub speaker: String,
    /// They are translated, and can have markup.
    pub lines: Vec<String>,
    /// What replaces each `{name}` in them.
    pub values: kumiki::IndexMap<String, String>,
    /// The answers to choose from after the last line.
    pub choices: Vec<String>,
    pub characters_per_second: f32,
    /// Set by the plugin: the line that is showing.
    pub line: usize,
    /// Set by the plugin: how many of its characters show.
    pub shown: f32,
}

impl Default for Dialogue {
    fn default() -> Self {
        Self { speaker: Default::default(), lines: Default::default(), values: Default::default(), choices: Default::default(), characters_per_second: 45.0, line: 0, shown: 0.0 }
    }
}

/// Broadcast when a dialogue ends.
#[kumiki::message(of = "ui.DialogueEnded")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DialogueEnded {
    pub dialogue: kumiki::Object,
    /// The index of the chosen answer, if it had any.
    pub choice: Option<u32>,
}

#[kumiki::component(of = "ui.Answer")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Answer {
    pub dialogue: kumiki::Object,
    pub index: u32,
}

/// On a button, destroys the modal panel around it: by a click, by Escape or by the pad's east button.
#[kumiki::component(of = "ui.Close")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Close {}

#[kumiki::resource(of = "ui.Options")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// A volume without a group is the master volume.
    pub volumes: Vec<(Option<kumiki::SoundGroup>, f32)>,
    pub fullscreen: Option<bool>,
}

/// The options as the engine last got them. In between, the game can still change a volume itself.
#[kumiki::resource(of = "ui.Applied")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Applied {
    pub options: Options,
}

/// On a slider, sets the volume of a group of sounds, or without one the master volume.
#[kumiki::component(of = "ui.Volume")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Volume {
    pub group: Option<kumiki::SoundGroup>,
}

/// On a toggle, switches fullscreen.
#[kumiki::component(of = "ui.Fullscreen")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fullscreen {}

/// On a choice, sets the quality of the picture. Its options are auto, high, medium, low and lowest, in that order.
#[kumiki::component(of = "ui.Qualities")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Qualities {}

/// On a choice, sets the `Language`.
#[kumiki::component(of = "ui.Languages")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Languages {
    /// The translations for each option. An empty path stands for the texts as they are written.
    pub files: Vec<kumiki::Asset>,
}

/// Fills its object with a `Rebind` button for each action.
#[kumiki::component(of = "ui.Bindings")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bindings {
    /// The actions and directions to list, such as `jump` and `move.left`. With none, it lists all.
    pub actions: Vec<String>,
}

/// On a `ui.Button`, shows an action's bindings, and after a click takes the next key or button for it.
#[kumiki::component(of = "ui.Rebind")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rebind {
    pub action: String,
    pub seconds_left: f32,
    /// What was just bound. The button keeps the input until that is released, so that it does nothing else.
    pub taken: Option<kumiki::InputButton>,
}

/// On a button, goes back to the game's own bindings.
#[kumiki::component(of = "ui.ResetBindings")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResetBindings {}

/// Fills its object with a button for each of the saves `slot-1`, `slot-2` and so on.
#[kumiki::component(of = "ui.SaveSlots")]
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SaveSlots {
    pub count: u8,
    /// Whether a click saves, or else loads.
    pub saves: bool,
}

impl Default for SaveSlots {
    fn default() -> Self {
        Self { count: 3, saves: false }
    }
}

/// What the next save says about itself in the list, such as the level and the score. The game keeps it current.
#[kumiki::resource(of = "ui.SaveSummary")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SaveSummary {
    pub text: String,
}

#[kumiki::component(of = "ui.Slot")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub name: String,
    pub number: u8,
    pub saves: bool,
    /// A click on a used slot has asked whether to overwrite it.
    pub is_asking: bool,
}

/// Where the engine was last told that the caret is.
#[kumiki::resource(of = "ui.Caret")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caret {
    pub on_screen: Option<kumiki::glam::Vec2>,
}

/// The player's language.
#[kumiki::resource(of = "ui.Language")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Language {
    /// A TOML file that gives a translation for each text, as in `"Back" = "戻る"`. Without one, texts show as written.
    pub file: kumiki::Asset,
}

#[kumiki::resource(of = "ui.Cache")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cache {}

/// How a widget is sized, and how it arranges its children. Alone, it is an invisible group.
#[kumiki::component(of = "ui.Node")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// A side of 0 is as large as the content, or stretches across the parent.
    pub size: kumiki::glam::Vec2,
    /// A side above 0 is that percentage of the parent, or of the screen.
    pub percent: kumiki::glam::Vec2,
    pub min_size: kumiki::glam::Vec2,
    /// A side of 0 has no limit.
    pub max_size: kumiki::glam::Vec2,
    /// Its share of the parent's spare room.
    pub grow: f32,
    /// The room around it, at the sides and above and below.
    pub margin: kumiki::glam::Vec2,
    /// The room around its children. By default a panel has the theme's.
    pub padding: Option<kumiki::glam::Vec2>,
    /// The room between its children. By default it is the theme's.
    pub gap: Option<f32>,
    /// Puts its children side by side, instead of one below another.
    pub row: bool,
    /// Lets its children flow onto further lines.
    pub wrap: bool,
    /// Where its children are across its direction.
    pub align: Alignment,
    /// Where they are along it. `stretch` spreads them out.
    pub justify: Option<Alignment>,
    /// Takes it out of its parent's flow, and lays it over that place in the parent.
    pub float: Option<kumiki::Place>,
    /// Dims it, and keeps all input from it.
    pub disabled: bool,
}

/// A background that keeps clicks from what is under it. Any other widget can have one too.
#[kumiki::component(of = "ui.Panel")]
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    /// By default it is the theme's.
    pub color: Option<kumiki::Color>,
    /// Keeps all input from the widgets and buttons outside it.
    pub modal: bool,
    /// Whether a modal panel darkens the screen behind it.
    pub dims: bool,
}

impl Default for Panel {
    fn default() -> Self {
        Self { color: Default::default(), modal: false, dims: true }
    }
}

/// A text, which wraps.
#[kumiki::component(of = "ui.Label")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    pub text: String,
    /// What replaces each `{name}` in the text, after it has been translated. These are never read as markup.
    pub values: kumiki::IndexMap<String, String>,
    /// Uses the theme's size and color for headings.
    pub heading: bool,
    pub size: Option<f32>,
    pub color: Option<kumiki::Color>,
    pub align: kumiki::Align,
    pub outline: f32,
    /// As in `Text`.
    pub markup: bool,
    /// As in `Text`.
    pub visible_characters: Option<u32>,
}

/// A sprite that fills the widget. By default that is as large as the sprite.
#[kumiki::component(of = "ui.Image")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    pub sprite: kumiki::Sprite,
}

/// Its object gets the engine's `Clicked` message.
#[kumiki::component(of = "ui.Button")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Button {
    pub text: String,
    /// Shown at the right, and never translated.
    pub detail: String,
    /// Has no background.
    pub flat: bool,
}

#[kumiki::component(of = "ui.Toggle")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Toggle {
    pub text: String,
    pub on: bool,
}

#[kumiki::component(of = "ui.Slider")]
#[derive(Clone, Debug, PartialEq)]
pub struct Slider {
    pub text: String,
    pub value: f32,
    pub min: f32,
    pub max: f32,
    /// The value moves in steps of this size. With 0 it is smooth, and a key moves it by a twentieth.
    pub step: f32,
    /// Set by the plugin.
    pub is_dragged: bool,
}

impl Default for Slider {
    fn default() -> Self {
        Self { text: Default::default(), value: 0.0, min: 0.0, max: 1.0, step: 0.0, is_dragged: false }
    }
}

/// Shows one of its options. Left, right and clicks cycle through them.
#[kumiki::component(of = "ui.Choice")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Choice {
    pub text: String,
    pub options: Vec<String>,
    pub selected: usize,
}

/// One line of text that the player types while it has the focus.
#[kumiki::component(of = "ui.TextField")]
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextField {
    pub text: String,
    /// Shown while it is empty.
    pub placeholder: String,
    /// In characters as the player sees them.
    pub max_length: u32,
    /// The byte of `text` that the caret is before. Past the end, it is at the end.
    pub caret: u32,
    /// The other end of the selection.
    pub selection: Option<u32>,
    /// Set by the plugin: what an input method is composing.
    pub composition: String,
}

impl Default for TextField {
    fn default() -> Self {
        Self { text: Default::default(), placeholder: Default::default(), max_length: 256, caret: 4294967295, selection: Default::default(), composition: Default::default() }
    }
}

/// Scrolls its children up and down, once `Node` or its parent limits its height.
#[kumiki::component(of = "ui.Scroll")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scroll {
    /// How far the content has moved up.
    pub offset: f32,
    /// Set by the plugin: the most that `offset` can be.
    pub range: f32,
    /// Set by the plugin: the focused widget that it last brought into view.
    pub followed: kumiki::Object,
    /// Set by the plugin.
    pub is_dragged: bool,
}

#[kumiki::component(of = "ui.Progress")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub value: f32,
    pub color: Option<kumiki::Color>,
}

/// Sent to a toggle, a slider, a choice or a text field when the player has changed it.
#[kumiki::message(of = "ui.Changed")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Changed {}

/// Sent to a text field when the player confirms it.
#[kumiki::message(of = "ui.Submitted")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Submitted {}

/// How many times a tree of widgets has been laid out since the last load or reload, for finding out why a UI is slow.
#[kumiki::service(of = "ui.layout_count")]
#[allow(dead_code)]
pub fn layout_count(cx: &kumiki::ReadContext) -> kumiki::Result<u64>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, kumiki::Field)]
pub enum Alignment {
    #[default]
    Stretch,
    Start,
    Center,
    End,
}
