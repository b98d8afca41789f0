//! Lays out one tree of widgets.

use kumiki::prelude::*;
use taffy::prelude::{self as flex, AvailableSpace, Size, Style, TaffyTree, auto, length, percent};

use crate::theme::{Look, Theme};
use crate::widgets::{Alignment, Kind, Node, Widget};

pub const BAR_WIDTH: f32 = 8.0;

/// All that one widget adds to the layout. A tree whose inputs are the same is not laid out again.
#[derive(PartialEq)]
pub struct Input {
    /// An index into the tree, which lists parents first.
    pub parent: Option<usize>,
    node: Node,
    scrolls: bool,
    /// A widget without children is as large as its text and `extra` side by side.
    text: Option<Text>,
    wraps: bool,
    extra: Vec2,
}

#[derive(Clone, Copy, Default)]
pub struct Placed {
    /// From the parent's center, with Y up.
    pub center: Vec2,
    pub size: Vec2,
    /// How far its children reach below it.
    pub overflow: f32,
}

impl Input {
    pub fn of(cx: &ReadContext, look: &Look, Widget { node, panel, kind }: &Widget, parent: Option<usize>) -> Self {
        let Theme { control_padding, control_width, text_size, panel_padding, gap, .. } = look.theme;
        let caption = |text: &str| Some(look.text(look.translate(text), Align::Left));
        let beside = |width: f32| vec2(width + control_padding.x, text_size * 1.25);
        let (text, extra) = match kind {
            Kind::Group | Kind::Scroll(_) => (None, Vec2::ZERO),
            Kind::Label(label) => {
                (Some(Text { visible_characters: None, color: Color::WHITE, ..look.label(label) }), Vec2::ZERO)
            }
            Kind::Image(image) => (None, natural_size(cx, &image.sprite)),
            Kind::Button(it) if it.detail.is_empty() => (caption(&it.text), beside(-control_padding.x)),
            Kind::Button(it) => (caption(&format!("{}{}", look.translate(&it.text), it.detail)), beside(0.0)),
            Kind::Toggle(it) => (caption(&it.text), beside(2.0 * text_size)),
            Kind::Slider(it) => (caption(&it.text), beside(control_width)),
            Kind::Choice(it) => (caption(&it.text), beside(control_width)),
            Kind::TextField(_) => (None, beside(control_width)),
            Kind::Progress(_) => (None, vec2(control_width, text_size * 0.6)),
        };
        let padding = node.padding.or(panel.map(|_| panel_padding)).or(kind.is_control().then_some(control_padding));
        let node = Node { padding, gap: node.gap.or(Some(gap)), disabled: false, ..*node };
        Self {
            parent,
            node,
            scrolls: matches!(kind, Kind::Scroll(_)),
            text,
            wraps: matches!(kind, Kind::Label(_)),
            extra,
        }
    }

    pub fn padding(&self) -> Vec2 {
        self.node.padding.unwrap_or_default()
    }

    fn style(&self, is_scrolled: bool) -> Style {
        let Node {
            size, percent: share, min_size, max_size, grow, margin, gap, row, wrap, align, justify, float, ..
        } = self.node;
        let side = |size: f32, share: f32| {
            if share > 0.0 {
                percent(share / 100.0)
            } else if size > 0.0 {
                length(size)
            } else {
                auto()
            }
        };
        let limit = |size: f32| if size > 0.0 { length(size) } else { auto() };
        let most = |size: f32| if size <= 0.0 && self.parent.is_none() { percent(1.0) } else { limit(size) };
        let (padding, overflow) =
            (self.padding(), if self.scrolls { taffy::Overflow::Hidden } else { taffy::Overflow::Visible });
        let bar = f32::from(self.scrolls) * 2.0 * BAR_WIDTH;
        Style {
            size: Size { width: side(size.x, share.x), height: side(size.y, share.y) },
            min_size: Size { width: limit(min_size.x), height: limit(min_size.y) },
            max_size: Size { width: most(max_size.x), height: most(max_size.y) },
            margin: flex::Rect {
                left: length(margin.x),
                right: length(margin.x),
                top: length(margin.y),
                bottom: length(margin.y),
            },
            padding: flex::Rect {
                left: length(padding.x),
                right: length(padding.x + bar),
                top: length(padding.y),
                bottom: length(padding.y),
            },
            gap: length(gap.unwrap_or_default()),
            position: if float.is_some() { flex::Position::Absolute } else { flex::Position::Relative },
            overflow: taffy::Point { x: taffy::Overflow::Visible, y: overflow },
            flex_direction: if row { flex::FlexDirection::Row } else { flex::FlexDirection::Column },
            flex_wrap: if wrap { flex::FlexWrap::Wrap } else { flex::FlexWrap::NoWrap },
            flex_grow: grow,
            flex_shrink: f32::from(!is_scrolled),
            align_items: match align {
                Alignment::Stretch => flex::AlignItems::STRETCH,
                Alignment::Start => flex::AlignItems::START,
                Alignment::Center => flex::AlignItems::CENTER,
                Alignment::End => flex::AlignItems::END,
            },
            align_content: flex::AlignContent::START,
            justify_content: match justify.unwrap_or(Alignment::Start) {
                Alignment::Stretch => flex::JustifyContent::SPACE_BETWEEN,
                Alignment::Start => flex::JustifyContent::START,
                Alignment::Center => flex::JustifyContent::CENTER,
                Alignment::End => flex::JustifyContent::END,
            },
            ..Style::default()
        }
    }

    fn measure(&self, cx: &ReadContext, room: AvailableSpace) -> Size<f32> {
        let measure = |text: &Text| match room {
            AvailableSpace::Definite(width) if self.wraps => {
                cx.measure_text(&Text { width: width.max(1.0), ..text.clone() })
            }
            AvailableSpace::MinContent if self.wraps => {
                cx.measure_text(&Text { width: 6.0 * text.size, ..text.clone() })
            }
            _ => cx.measure_text(text),
        };
        let size = self.text.as_ref().map_or(Vec2::ZERO, measure).ceil();
        Size { width: size.x + self.extra.x, height: size.y.max(self.extra.y) }
    }
}

fn natural_size(cx: &ReadContext, sprite: &Sprite) -> Vec2 {
    let whole = match sprite.region {
        _ if sprite.path == Asset::NONE => UVec2::ONE,
        [x, y, 0, _] | [x, y, _, 0] => {
            cx.image_size(sprite.path).unwrap_or(UVec2::splat(32)).saturating_sub(UVec2::new(x, y))
        }
        [_, _, width, height] => UVec2::new(width, height),
    };
    let cell = (whole / UVec2::new(sprite.columns, sprite.rows).max(UVec2::ONE)).max(UVec2::ONE).as_vec2();
    let scale = Some((sprite.size / cell).max_element()).filter(|&it| it > 0.0).unwrap_or(1.0);
    if sprite.size.min_element() > 0.0 { sprite.size } else { cell * scale }
}

/// The root's `center` is relative to the point of the screen at `side`.
pub fn lay_out(cx: &ReadContext, inputs: &[Input], screen: Vec2, side: Vec2) -> Result<Vec<Placed>> {
    let mut tree: TaffyTree<usize> = TaffyTree::with_capacity(inputs.len() + 1);
    let size = Size { width: length(screen.x), height: length(screen.y) };
    let top = tree.new_leaf(Style { size, align_items: flex::AlignItems::START, ..Style::default() })?;
    let mut nodes = Vec::with_capacity(inputs.len());
    for (index, input) in inputs.iter().enumerate() {
        nodes.push(tree.new_leaf_with_context(input.style(input.parent.is_some_and(|it| inputs[it].scrolls)), index)?);
        tree.add_child(input.parent.map_or(top, |parent| nodes[parent]), nodes[index])?;
    }
    tree.compute_layout_with_measure(top, Size::max_content(), |given, _, index, style| {
        let measure =
            |_, room: Size<AvailableSpace>| index.map_or(Size::ZERO, |index| inputs[*index].measure(cx, room.width));
        taffy::compute_leaf_layout(given, style, |_, _| 0.0, measure)
    })?;
    let mut placed: Vec<Placed> = Vec::with_capacity(inputs.len());
    for (input, &node) in inputs.iter().zip(&nodes) {
        let layout = tree.layout(node)?;
        let (corner, size) = (vec2(layout.location.x, layout.location.y), vec2(layout.size.width, layout.size.height));
        let center = match (input.parent, input.node.float) {
            (None, _) => -side * (size / 2.0 + input.node.margin),
            (Some(parent), Some(place)) => place.side() * ((placed[parent].size - size) / 2.0 - input.node.margin),
            (Some(parent), None) => {
                let (bottom, outer) =
                    (corner.y + size.y + input.node.margin.y + inputs[parent].padding().y, &mut placed[parent]);
                outer.overflow = outer.overflow.max(bottom - outer.size.y);
                (corner + (size - outer.size) / 2.0) * vec2(1.0, -1.0)
            }
        };
        placed.push(Placed { center, size, overflow: 0.0 });
    }
    Ok(placed)
}
