//! Sprites, flat shapes and text.

mod shapes;
mod sprites;
mod text;

use std::sync::Arc;

use glam::{Mat3, Vec2, Vec3};
use kumiki::{Asset, Button, Color, Layer, Object, Place, Space};
use kumiki_builtins::screen::Screen;
use kumiki_importers::Image;
use kumiki_sim::Simulation;
use kumiki_world::{AncestorCache, Builtins, Pose, TypeKey, View, World, pixel_size};

use super::{ColorCache, shown_in};
use crate::flat::{FlatList, Item, Paint, Plane};

/// The components whose objects need their poses tracked.
pub fn drawn_types(world: &World) -> [TypeKey; 6] {
    [
        Builtins::SPRITE,
        Builtins::RECTANGLE,
        Builtins::CIRCLE,
        Builtins::LINE,
        Builtins::TEXT,
        world.types.key_of::<Button>(),
    ]
}

#[derive(Default)]
pub struct FlatExtractor {
    /// Kept for as long as each picture shows it.
    placeholder: Option<Arc<Image>>,
    shows_placeholder: bool,
    anchors: AncestorCache<Option<Place>, 1>,
}

impl FlatExtractor {
    /// Fills `list` with the layer's objects, and with those draws of its effects that are sprites.
    pub fn extract(
        &mut self,
        list: &mut FlatList,
        simulation: &Simulation,
        layer: Layer,
        view: &View,
        pose: impl Fn(Object) -> Pose,
    ) {
        let space = simulation.world().layers[layer].settings.camera;
        list.clear();
        (list.screen_height, list.anchors_are_on_top) = (Screen::of(simulation).size.y, space == Space::ThreeD);
        let (colors, last_image) = (ColorCache::default(), None);
        let mut painter = Painter { list, extractor: self, simulation, layer, space, view, colors, last_image };
        // The parts of one object are drawn in this order.
        painter.each(Builtins::RECTANGLE, &pose, Painter::rectangle);
        painter.each(Builtins::CIRCLE, &pose, Painter::circle);
        painter.each(Builtins::LINE, &pose, Painter::line);
        painter.each(simulation.world().types.key_of::<Button>(), &pose, Painter::button);
        painter.each(Builtins::SPRITE, &pose, Painter::animated_sprite);
        painter.each(Builtins::TEXT, &pose, Painter::text);
        simulation.effect_draws(layer).flatten().for_each(|draw| painter.effect_sprite(draw));
        list.items.sort_unstable_by(|Item { order: a, .. }, Item { order: b, .. }| {
            a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2)))
        });
    }

    /// Called after the last layer of a picture.
    pub fn finish(&mut self) {
        self.anchors.forget();
        if !std::mem::take(&mut self.shows_placeholder) {
            self.placeholder = None;
        }
    }
}

/// Adds the items of one layer to its list.
struct Painter<'a> {
    list: &'a mut FlatList,
    extractor: &'a mut FlatExtractor,
    simulation: &'a Simulation,
    layer: Layer,
    space: Space,
    view: &'a View,
    colors: ColorCache,
    /// Neighbors tend to share an image.
    last_image: Option<(Asset, Option<sprites::Listed>)>,
}

/// Where an object, or a draw of an effect, is.
struct Spot {
    object: Object,
    pose: Pose,
    anchor: Option<Place>,
    /// Its place in the update order.
    sequence: u64,
}

impl Painter<'_> {
    fn each<T: 'static>(&mut self, ty: TypeKey, pose: impl Fn(Object) -> Pose, paint: impl Fn(&mut Self, &Spot, &T)) {
        let world = self.simulation.world();
        let has_anchors = !world.types[Builtins::ANCHOR].tables().is_empty();
        let nearest = |above: Option<Place>, object| world.own_anchor(object).or(above);
        for (id, values) in shown_in::<T>(world, self.layer, ty) {
            for (&object, value) in world.tables[id].objects().iter().zip(values) {
                let anchor = has_anchors.then(|| self.extractor.anchors.descend(world, object, nearest)).flatten();
                let (_, sequence) = world.update_rank(object);
                paint(self, &Spot { object, pose: pose(object), anchor, sequence }, value);
            }
        }
    }

    /// A billboard keeps its scale, and its turn about Z.
    #[inline]
    fn plane(&self, spot: &Spot, is_billboard: bool) -> Plane {
        let mut axes = spot.pose.linear();
        if is_billboard && spot.anchor.is_none() {
            let turn = Vec2::new(spot.pose.rotation.w, spot.pose.rotation.z).normalize_or(Vec2::X);
            let roll = turn.rotate(turn);
            let rolled = Mat3::from_cols(roll.extend(0.0), roll.perp().extend(0.0), Vec3::Z);
            axes = Mat3::from_quat(self.view.rotation) * rolled * spot.pose.stretch;
        }
        Plane { origin: spot.pose.position, x: axes.x_axis, y: axes.y_axis, anchor: spot.anchor }
    }

    fn pixel_size(&self, spot: &Spot) -> f32 {
        pixel_size(self.space, spot.anchor)
    }

    #[inline]
    fn push(&mut self, spot: &Spot, plane: Plane, color: Color, paint: Paint) {
        let height = self.view.height_of(spot.pose.position, self.space, spot.anchor);
        let order = (height, spot.sequence, self.list.items.len() as u32);
        self.list.items.push(Item { plane, color: self.colors.linear(color), paint, order });
    }
}
