//! Extracts `Text` components as labels, which the renderer lays out.

use std::sync::Arc;

use glam::Vec2;
use kumiki::{Align, Asset, Button, Place, Text, VerticalAlign};
use kumiki_assets::LoadState;
use kumiki_builtins::drawables::TEXT_LIMIT;
use kumiki_importers::font::FontFile;

use super::shapes::LOCKED_OPACITY;
use super::{ListBuilder, Placement};
use crate::draw2d::{ItemKind, Label};

/// These are multiples of the font's size.
const OUTLINE_LIMIT: f32 = 0.25;
const LINE_HEIGHTS: (f32, f32) = (0.1, 100.0);

impl ListBuilder<'_> {
    pub(super) fn text(&mut self, placement: &Placement, text: &Text) {
        let font = match (text.font != Asset::NONE).then(|| self.simulation.assets().get::<FontFile>(text.font)) {
            Some(LoadState::Loading) => return,
            Some(LoadState::Ready(font)) => Some(Arc::downgrade(&font)),
            Some(LoadState::Failed) | None => None,
        };
        if text.text.is_empty() || !text.size.is_normal() || text.size < 0.0 {
            return;
        }
        let world = self.simulation.world();
        let button = world.builtin_ref::<Button>(placement.object, world.types.key_of::<Button>());
        let automatic = world.own_anchor(placement.object).filter(|_| button.is_none()).map_or(Vec2::ZERO, Place::side);
        let opacity = text.color.a * if button.is_some_and(|button| button.locked) { LOCKED_OPACITY } else { 1.0 };
        let start = self.list.characters.len();
        self.list.characters.extend(text.text.char_indices().take_while(|&(at, _)| at < TEXT_LIMIT).map(|(_, it)| it));
        let at_least = |least: f32, value: f32| if value.is_nan() { least } else { value.max(least) };
        self.list.labels.push(Label {
            characters: start..self.list.characters.len(),
            font,
            bold: text.bold,
            han_forms: text.han_forms,
            width: Some(text.width / text.size).filter(|&width| width > 0.0 && width.is_finite()),
            line_height: at_least(LINE_HEIGHTS.0, text.line_height).min(LINE_HEIGHTS.1),
            alignment: alignment(text, automatic),
            outline: at_least(0.0, text.outline / text.size).min(OUTLINE_LIMIT),
            // Fading a text fades its outline.
            outline_color: self.colors.linear(text.outline_color.with_alpha(text.outline_color.a * opacity)),
        });
        let plane = self.plane(placement, text.billboard).scaled(Vec2::splat(text.size * self.pixel_size(placement)));
        self.push(placement, plane, text.color.with_alpha(opacity), ItemKind::Label(self.list.labels.len() as u32 - 1));
    }
}

fn alignment(text: &Text, automatic: Vec2) -> Vec2 {
    let x = match text.align {
        Align::Auto => automatic.x,
        Align::Left => -1.0,
        Align::Center => 0.0,
        Align::Right => 1.0,
    };
    let y = match text.vertical_align {
        VerticalAlign::Auto => automatic.y,
        VerticalAlign::Bottom => -1.0,
        VerticalAlign::Center => 0.0,
        VerticalAlign::Top => 1.0,
    };
    Vec2::new(x, y)
}
