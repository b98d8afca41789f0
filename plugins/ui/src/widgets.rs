//! The components that a scene builds its UI from. Lengths are in screen units.

use kumiki::prelude::*;

/// How a widget is sized, and how it arranges its children. Alone, it is an invisible group.
#[component]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Node {
    /// A side of 0 is as large as the content, or stretches across the parent.
    pub size: Vec2,
    /// A side above 0 is that percentage of the parent, or of the screen.
    pub percent: Vec2,
    pub min_size: Vec2,
    /// A side of 0 has no limit.
    pub max_size: Vec2,
    /// Its share of the parent's spare room.
    pub grow: f32,
    /// The room around it, at the sides and above and below.
    pub margin: Vec2,
    /// The room around its children. By default a panel has the theme's.
    pub padding: Option<Vec2>,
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
    pub float: Option<Place>,
    /// Dims it, and keeps all input from it.
    pub disabled: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Field)]
pub enum Alignment {
    #[default]
    Stretch,
    Start,
    Center,
    End,
}

/// A background that keeps clicks from what is under it. Any other widget can have one too.
#[component]
#[derive(Clone, Copy, PartialEq)]
pub struct Panel {
    /// By default it is the theme's.
    pub color: Option<Color>,
    /// Keeps all input from the widgets and buttons outside it.
    pub modal: bool,
    /// Whether a modal panel darkens the screen behind it.
    pub dims: bool,
}

impl Default for Panel {
    fn default() -> Self {
        Self { color: None, modal: false, dims: true }
    }
}

/// A text, which wraps.
#[component]
#[derive(Clone, Default, PartialEq)]
pub struct Label {
    pub text: String,
    /// What replaces each `{name}` in the text, after it has been translated. These are never read as markup.
    pub values: IndexMap<String, String>,
    /// Uses the theme's size and color for headings.
    pub heading: bool,
    pub size: Option<f32>,
    pub color: Option<Color>,
    pub align: Align,
    pub outline: f32,
    /// As in `Text`.
    pub markup: bool,
    /// As in `Text`.
    pub visible_characters: Option<u32>,
}

/// A sprite that fills the widget. By default that is as large as the sprite.
#[component]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Image {
    pub sprite: Sprite,
}

/// Its object gets the engine's `Clicked` message.
#[component]
#[derive(Clone, Default, PartialEq)]
pub struct Button {
    pub text: String,
    /// Shown at the right, and never translated.
    pub detail: String,
    /// Has no background.
    pub flat: bool,
}

#[component]
#[derive(Clone, Default, PartialEq)]
pub struct Toggle {
    pub text: String,
    pub on: bool,
}

#[component]
#[derive(Clone, PartialEq)]
pub struct Slider {
    pub text: String,
    pub value: f32,
    pub min: f32,
    pub max: f32,
    /// The value moves in steps of this size. With 0 it is smooth, and a key moves it by a twentieth.
    pub step: f32,
    /// Set by the plugin.
    #[field(runtime)]
    pub is_dragged: bool,
}

impl Default for Slider {
    fn default() -> Self {
        Self { text: String::new(), value: 0.0, min: 0.0, max: 1.0, step: 0.0, is_dragged: false }
    }
}

/// Shows one of its options. Left, right and clicks cycle through them.
#[component]
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    pub text: String,
    pub options: Vec<String>,
    pub selected: usize,
}

/// One line of text that the player types while it has the focus.
#[component]
#[derive(Clone, PartialEq)]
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
    #[field(runtime)]
    pub composition: String,
}

impl Default for TextField {
    fn default() -> Self {
        let (text, placeholder, composition) = Default::default();
        Self { text, placeholder, max_length: 256, caret: u32::MAX, selection: None, composition }
    }
}

/// Scrolls its children up and down, once `Node` or its parent limits its height.
#[component]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scroll {
    /// How far the content has moved up.
    pub offset: f32,
    /// Set by the plugin: the most that `offset` can be.
    #[field(runtime)]
    pub range: f32,
    /// Set by the plugin: the focused widget that it last brought into view.
    #[field(runtime)]
    pub followed: Object,
    /// Set by the plugin.
    #[field(runtime)]
    pub is_dragged: bool,
}

#[component]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Progress {
    #[field(range = 0.0..=1.0)]
    pub value: f32,
    pub color: Option<Color>,
}

/// Sent to a toggle, a slider, a choice or a text field when the player has changed it.
#[message]
#[derive(Default)]
pub struct Changed;

/// Sent to a text field when the player confirms it.
#[message]
#[derive(Default)]
pub struct Submitted;

/// A copy of one object's components.
#[derive(Clone, Default, PartialEq)]
pub struct Widget {
    pub node: Node,
    pub panel: Option<Panel>,
    pub kind: Kind,
}

macro_rules! kinds {
    ($($name:ident $hook:ident),*) => {
        #[derive(Clone, Default, PartialEq)]
        pub enum Kind {
            #[default]
            Group,
            $($name($name)),*
        }

        /// The active widgets of all layers.
        pub fn gather(cx: &Context) -> Result<IndexMap<Object, Widget>> {
            let mut all: IndexMap<Object, Widget> = IndexMap::new();
            cx.query::<(Object, &Node)>()?.iter().for_each(|(object, &node)| all.entry(object).or_default().node = node);
            cx.query::<(Object, &Panel)>()?.iter().for_each(|(object, &it)| all.entry(object).or_default().panel = Some(it));
            $(for (object, widget) in &cx.query::<(Object, &$name)>()? {
                all.entry(object).or_default().kind = Kind::$name(Clone::clone(widget));
            })*
            Ok(all)
        }

        show_when_added!(Node node_added, Panel panel_added, $($name $hook),*);
    };
}

/// A scene's first picture has its widgets too.
macro_rules! show_when_added {
    ($($name:ident $hook:ident),*) => {$(
        #[on_add]
        fn $hook(cx: &Context, _: &$name, shown: &mut crate::refresh::Shown) {
            shown.queue_refresh(cx);
        }
    )*};
}

kinds!(
    Label label_added, Image image_added, Button button_added, Toggle toggle_added, Slider slider_added,
    Choice choice_added, TextField field_added, Scroll scroll_added, Progress progress_added
);

impl Kind {
    pub fn is_control(&self) -> bool {
        matches!(self, Self::Button(_) | Self::Toggle(_) | Self::Slider(_) | Self::Choice(_) | Self::TextField(_))
    }
}

/// The object and those above it, from the nearest on.
pub fn ancestry(cx: &ReadContext, object: Object) -> impl Iterator<Item = Object> {
    std::iter::successors(Some(object), |&it| cx.parent(it))
}
