//! Extracts a layer's sprites, 2D shapes and text.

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
use crate::draw2d::{DrawList2d, Item, ItemKind, Plane};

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
pub struct Extractor2d {
    /// Kept only while every rendered frame uses it.
    placeholder: Option<Arc<Image>>,
    shows_placeholder: bool,
    anchors: AncestorCache<Option<Place>, 1>,
}

impl Extractor2d {
    /// Fills `list` with the layer's objects, and with the sprites that its effects draw.
    pub fn extract(
        &mut self,
        list: &mut DrawList2d,
        simulation: &Simulation,
        layer: Layer,
        view: &View,
        pose: impl Fn(Object) -> Pose,
    ) {
        let space = simulation.world().layers[layer].settings.camera;
        list.clear();
        (list.screen_height, list.anchors_are_on_top) = (Screen::of(simulation).size.y, space == Space::ThreeD);
        let (colors, last_image) = (ColorCache::default(), None);
        let mut builder = ListBuilder { list, extractor: self, simulation, layer, space, view, colors, last_image };
        // The components of one object are drawn in this order.
        builder.each(Builtins::RECTANGLE, &pose, ListBuilder::rectangle);
        builder.each(Builtins::CIRCLE, &pose, ListBuilder::circle);
        builder.each(Builtins::LINE, &pose, ListBuilder::line);
        builder.each(simulation.world().types.key_of::<Button>(), &pose, ListBuilder::button);
        builder.each(Builtins::SPRITE, &pose, ListBuilder::animated_sprite);
        builder.each(Builtins::TEXT, &pose, ListBuilder::text);
        simulation.effect_draws(layer).flatten().for_each(|draw| builder.effect_sprite(draw));
        list.items.sort_unstable_by(|Item { order: a, .. }, Item { order: b, .. }| {
            a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2)))
        });
    }

    /// Called after the last layer of a rendered frame.
    pub fn finish(&mut self) {
        self.anchors.forget();
        if !std::mem::take(&mut self.shows_placeholder) {
            self.placeholder = None;
        }
    }
}

/// Adds the items of one layer to its list.
struct ListBuilder<'a> {
    list: &'a mut DrawList2d,
    extractor: &'a mut Extractor2d,
    simulation: &'a Simulation,
    layer: Layer,
    space: Space,
    view: &'a View,
    colors: ColorCache,
    /// The last lookup, since consecutive sprites tend to share an image.
    last_image: Option<(Asset, Option<sprites::ImageRef>)>,
}

/// The pose and sort order of an object, or of something that an effect draws.
struct Placement {
    object: Object,
    pose: Pose,
    anchor: Option<Place>,
    /// The position in the update order.
    sequence: u64,
}

impl ListBuilder<'_> {
    fn each<T: 'static>(
        &mut self,
        ty: TypeKey,
        pose: impl Fn(Object) -> Pose,
        add: impl Fn(&mut Self, &Placement, &T),
    ) {
        let world = self.simulation.world();
        let has_anchors = !world.types[Builtins::ANCHOR].tables().is_empty();
        let nearest = |above: Option<Place>, object| world.own_anchor(object).or(above);
        for (id, values) in shown_in::<T>(world, self.layer, ty) {
            for (&object, value) in world.tables[id].objects().iter().zip(values) {
                let anchor = has_anchors.then(|| self.extractor.anchors.descend(world, object, nearest)).flatten();
                let (_, sequence) = world.update_rank(object);
                add(self, &Placement { object, pose: pose(object), anchor, sequence }, value);
            }
        }
    }

    /// A billboard keeps its scale and its rotation about Z.
    #[inline]
    fn plane(&self, placement: &Placement, is_billboard: bool) -> Plane {
        let mut axes = placement.pose.linear();
        if is_billboard && placement.anchor.is_none() {
            let turn = Vec2::new(placement.pose.rotation.w, placement.pose.rotation.z).normalize_or(Vec2::X);
            let roll = turn.rotate(turn);
            let rolled = Mat3::from_cols(roll.extend(0.0), roll.perp().extend(0.0), Vec3::Z);
            axes = Mat3::from_quat(self.view.rotation) * rolled * placement.pose.stretch;
        }
        Plane { origin: placement.pose.position, x: axes.x_axis, y: axes.y_axis, anchor: placement.anchor }
    }

    fn pixel_size(&self, placement: &Placement) -> f32 {
        pixel_size(self.space, placement.anchor)
    }

    #[inline]
    fn push(&mut self, placement: &Placement, plane: Plane, color: Color, kind: ItemKind) {
        let height = self.view.height_of(placement.pose.position, self.space, placement.anchor);
        let order = (height, placement.sequence, self.list.items.len() as u32);
        self.list.items.push(Item { plane, color: self.colors.linear(color), kind, order });
    }
}
