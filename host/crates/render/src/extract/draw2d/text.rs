//! Extracts `Text` components as labels, which the renderer lays out.

use std::sync::Arc;

use glam::Vec2;
use kumiki::{Align, Asset, Button, Place, Text, VerticalAlign};
use kumiki_assets::LoadState;
use kumiki_builtins::text::{TextStyle, drawn_characters};
use kumiki_importers::font::FontFile;

use super::shapes::LOCKED_OPACITY;
use super::{ListBuilder, Placement};
use crate::draw2d::{ItemKind, Label};

/// A multiple of the font's size.
const OUTLINE_LIMIT: f32 = 0.25;

impl ListBuilder<'_> {
    pub(super) fn text(&mut self, placement: &Placement, text: &Text) {
        let font = match (text.font != Asset::NONE).then(|| self.scope.simulation.assets().get::<FontFile>(text.font)) {
            Some(LoadState::Loading) => return,
            Some(LoadState::Ready(font)) => Some(Arc::downgrade(&font)),
            Some(LoadState::Failed) | None => None,
        };
        if drawn_characters(text).is_empty() {
            return;
        }
        let world = self.scope.world();
        let button = world.builtin_ref::<Button>(placement.object, world.types.key_of::<Button>());
        let automatic = world.own_anchor(placement.object).filter(|_| button.is_none()).map_or(Vec2::ZERO, Place::side);
        let opacity = text.color.a * if button.is_some_and(|button| button.locked) { LOCKED_OPACITY } else { 1.0 };
        let start = self.list.characters.len();
        self.list.characters.push_str(drawn_characters(text));
        self.list.labels.push(Label {
            characters: start..self.list.characters.len(),
            font,
            style: TextStyle::of(text, alignment(text, automatic)),
            outline: Some(text.outline / text.size).filter(|&it| it > 0.0).map_or(0.0, |it| it.min(OUTLINE_LIMIT)),
            // Fading a text fades its outline.
            outline_color: self
                .colors
                .linear(text.outline_color.with_alpha(text.outline_color.a * opacity * placement.opacity)),
            visible_characters: text.visible_characters.unwrap_or(u32::MAX),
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
