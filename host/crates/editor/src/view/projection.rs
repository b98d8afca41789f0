//! Converts between a layer's space and window points.

use egui::{Pos2, Rect, vec2};
use glam::{Quat, Vec2, Vec3};
use kumiki::{Layer, Object, Place, Ray, Space};
use kumiki_builtins::screen::Screen;
use kumiki_render::LayerList;
use kumiki_runtime::Game;
use kumiki_world::{Area, Lens, View, Viewport};

/// The depth range for anchored objects, both in front of and behind the screen plane.
const SCREEN_DEPTH: f32 = 10_000.0;

/// A game and the view's part of the window. The simulation's copy of its size may be stale, since a rewind restores it.
#[derive(Clone, Copy)]
pub struct ViewContext<'a> {
    pub game: &'a Game,
    /// In points.
    pub rect: Rect,
}

/// How the last rendered frame projected one layer.
#[derive(Clone, Copy)]
pub struct Projection {
    pub view: View,
    /// Objects lie in the XY plane, because the layer is 2D or they are anchored.
    pub is_2d: bool,
    /// The part of the window that shows the game.
    pub rect: Rect,
    screen: Vec2,
}

impl Projection {
    /// The drawn views, lowest first. A layer has one for each camera, and the main one is its first.
    pub fn all(ViewContext { game, rect }: ViewContext<'_>) -> Vec<(Layer, Self, &LayerList)> {
        let (simulation, picture) = (&game.simulation, game.last_draw_list());
        let Viewport { corner, size } = Viewport::within(
            Vec2::new(rect.width(), rect.height()),
            simulation.input_state().scale_factor,
            picture.resolution,
        );
        let rect = Rect::from_min_size(rect.min + vec2(corner.x, corner.y), vec2(size.x, size.y));
        let screen = size * Screen::of(simulation).size.y / size.y;
        let projections = picture.layers.iter().filter_map(|list| {
            let is_2d = simulation.world().layers.get(list.layer)?.settings.camera == Space::TwoD;
            Some((list.layer, Self { view: list.view, is_2d, rect, screen }, list))
        });
        projections.collect()
    }

    /// The projection that applies to the object's pose. Returns `None` if its layer is hidden.
    pub fn of(cx: ViewContext<'_>, object: Object) -> Option<Self> {
        let world = cx.game.simulation.world();
        Some(Self::of_layer(cx, world.layer_of(object)?)?.anchored(world.anchor_of(object)))
    }

    pub fn of_layer(cx: ViewContext<'_>, layer: Layer) -> Option<Self> {
        Self::all(cx).into_iter().find(|it| it.0 == layer).map(|it| it.1)
    }

    #[must_use]
    pub fn anchored(self, anchor: Option<Place>) -> Self {
        let Some(anchor) = anchor else { return self };
        let (position, lens) =
            ((-anchor.side() * self.screen / 2.0).extend(0.0), Lens::Orthographic { height: self.screen.y });
        let view = View {
            position,
            rotation: Quat::IDENTITY,
            lens,
            near: -SCREEN_DEPTH,
            far: SCREEN_DEPTH,
            area: Area::default(),
        };
        Self { view, is_2d: true, ..self }
    }

    pub fn ray(&self, point: Pos2) -> Ray {
        self.view.ray(self.centered(point), self.size())
    }

    /// Whether the point is in the camera's viewport.
    pub fn shows(&self, point: Pos2) -> bool {
        self.view.area.contains(self.centered(point), self.size())
    }

    fn centered(&self, point: Pos2) -> Vec2 {
        Vec2::new(point.x - self.rect.center().x, self.rect.center().y - point.y)
    }

    fn size(&self) -> Vec2 {
        Vec2::new(self.rect.width(), self.rect.height())
    }

    /// Returns `None` for a position behind the camera.
    pub fn project(&self, position: Vec3) -> Option<Pos2> {
        let seen = self.view.project(position, self.size()).filter(|seen| seen.is_finite())?;
        Some(self.rect.center() + vec2(seen.x, -seen.y))
    }

    pub fn forward(&self) -> Vec3 {
        self.view.rotation * Vec3::NEG_Z
    }

    /// The world-space length at `position` that covers one point on screen.
    pub fn units_per_point(&self, position: Vec3) -> f32 {
        let height = match self.view.lens {
            Lens::Orthographic { height } => height,
            Lens::Perspective { vertical_radians } => {
                2.0 * (vertical_radians / 2.0).tan() * (position - self.view.position).dot(self.forward())
            }
        };
        height / (self.rect.height() * self.view.area.size.y)
    }

    /// Projects a line, clipped to the camera's near plane.
    pub fn project_line(&self, mut ends: [Vec3; 2]) -> Option<[Pos2; 2]> {
        let depths = ends.map(|end| (end - self.view.position).dot(self.forward()) - self.view.near);
        if depths[0] * depths[1] < 0.0 {
            ends[usize::from(depths[1] < 0.0)] = ends[0].lerp(ends[1], depths[0] / (depths[0] - depths[1]));
        }
        Some([self.project(ends[0])?, self.project(ends[1])?])
    }
}
