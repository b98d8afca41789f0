//! Extracts rectangles, circles, lines and button backgrounds.

use glam::Vec2;
use kumiki::{Button, Circle, Color, Line, Rectangle};
use kumiki_builtins::screen::menu_layer;

use super::{ListBuilder, Placement};
use crate::draw2d::{ItemKind, Plane};

/// The focus border's width, as a fraction of the button's height. It helps players who cannot tell the colors apart.
const FOCUS_BORDER: f32 = 0.04;
/// Multiplies the opacity of a locked button and its label.
pub const LOCKED_OPACITY: f32 = 0.35;

impl ListBuilder<'_> {
    pub(super) fn rectangle(&mut self, placement: &Placement, rectangle: &Rectangle) {
        let plane = self.plane(placement, false).moved((0.5 - rectangle.pivot) * rectangle.size);
        self.shape(
            placement,
            plane,
            rectangle.color,
            rectangle.size.abs() / 2.0,
            rectangle.corner_radius,
            rectangle.outline,
        );
    }

    pub(super) fn circle(&mut self, placement: &Placement, &Circle { radius, color, outline }: &Circle) {
        self.shape(placement, self.plane(placement, false), color, Vec2::splat(radius), radius, outline);
    }

    pub(super) fn line(&mut self, placement: &Placement, &Line { from, to, width, color }: &Line) {
        let (plane, direction) =
            (self.plane(placement, false).moved(from.midpoint(to)), (to - from).normalize_or(Vec2::X));
        let plane = Plane {
            x: plane.x * direction.x + plane.y * direction.y,
            y: plane.y * direction.x - plane.x * direction.y,
            ..plane
        };
        self.shape(placement, plane, color, Vec2::new(from.distance(to) + width, width) / 2.0, width / 2.0, 0.0);
    }

    pub(super) fn button(&mut self, placement: &Placement, button: &Button) {
        let has_focus = button.focused && !button.locked && menu_layer(self.scope.world()) == Some(self.scope.layer);
        let color = if has_focus { button.focus_color } else { button.color };
        let color = match button {
            Button { locked: true, .. } => color.with_alpha(color.a * LOCKED_OPACITY),
            Button { pressed: true, .. } => color.lerp(Color::BLACK.with_alpha(color.a), 0.3),
            Button { hovered: true, .. } => color.lerp(Color::WHITE.with_alpha(color.a), 0.15),
            _ => color,
        };
        let (plane, half_size) =
            (self.plane(placement, false).scaled(Vec2::splat(self.pixel_size(placement))), button.size / 2.0);
        self.shape(placement, plane, color, half_size, button.corner_radius, 0.0);
        if has_focus {
            let color = button.focus_color.lerp(Color::WHITE.with_alpha(color.a), 0.7);
            let border = (button.size.y * FOCUS_BORDER).round().max(1.0);
            self.shape(placement, plane, color, half_size, button.corner_radius, border);
        }
    }

    #[inline]
    pub(super) fn shape(
        &mut self,
        placement: &Placement,
        plane: Plane,
        color: Color,
        half_size: Vec2,
        radius: f32,
        outline: f32,
    ) {
        if half_size.x > 0.0 && half_size.y > 0.0 {
            let [corner_radius, outline] = [radius, outline].map(|length| length.max(0.0));
            let corner_radius = corner_radius.min(half_size.min_element());
            let outline = if outline < half_size.min_element() { outline } else { 0.0 };
            self.push(placement, plane, color, ItemKind::Shape { half_size, corner_radius, outline });
        }
    }
}
