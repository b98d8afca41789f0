//! Extracts a layer's sprites, 2D shapes and text.

mod inherited;
mod shapes;
mod sprites;
mod text;

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Mat3, UVec2, Vec2, Vec3};
use inherited::{Inherited, inherited_types};
use kumiki::{Asset, Button, Color, Element, Object, Place, Space, SpriteAnimation};
use kumiki_builtins::drawings::Flat;
use kumiki_builtins::screen::Screen;
use kumiki_importers::Image;
use kumiki_world::{AncestorCache, Builtins, Pose, TypeKey, View, World, pixel_size};

use super::scope::{Scope, Surface};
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
    inherited: AncestorCache<Inherited, 1>,
    /// The index in the current list of each object's clip rectangle.
    clips: HashMap<Object, u32>,
}

impl Extractor2d {
    /// Fills `list` with the layer's objects, and with the sprites of its drawings and effects.
    pub fn extract(&mut self, list: &mut DrawList2d, scope: Scope<'_>, view: &View, pose: impl Fn(Object) -> Pose) {
        let Scope { simulation, layer, .. } = scope;
        let space = simulation.world().layers[layer].settings.camera;
        list.clear();
        (list.screen_height, list.anchors_are_on_top) = (Screen::of(simulation).size.y, space == Space::ThreeD);
        self.clips.clear();
        let (colors, last_image, inherited_types) = (ColorCache::default(), None, inherited_types(simulation.world()));
        let mut builder = ListBuilder {
            list,
            extractor: self,
            scope,
            space,
            view,
            colors,
            last_image,
            last_cells: None,
            material: None,
            inherited_types,
        };
        // The components of one object are drawn in this order.
        builder.each(Builtins::RECTANGLE, &pose, ListBuilder::rectangle);
        builder.each(Builtins::CIRCLE, &pose, ListBuilder::circle);
        builder.each(Builtins::LINE, &pose, ListBuilder::line);
        builder.each(simulation.world().types.key_of::<Button>(), &pose, ListBuilder::button);
        let animation = simulation.world().types.key_of::<SpriteAnimation>();
        builder.each(Builtins::SPRITE, &pose, |it, placement, sprite| it.animated_sprite(placement, sprite, animation));
        builder.each(Builtins::TEXT, &pose, ListBuilder::text);
        for (owner, drawing) in scope.drawings().filter(|(_, drawing)| !drawing.flat.is_empty()) {
            if let Some(placement) = builder.begin_object(owner, scope.surface_of(owner), &pose) {
                builder.drawing(placement, &drawing.flat);
            }
        }
        builder.material = None;
        let draws = simulation.effect_draws(layer).filter(|_| scope.sees_ungrouped());
        draws.flatten().for_each(|draw| builder.effect_sprite(draw));
        list.items.sort_unstable_by(|Item { order: a, depth: first, .. }, Item { order: b, depth: second, .. }| {
            a.0.total_cmp(&b.0).then(first.total_cmp(second)).then((a.1, a.2).cmp(&(b.1, b.2)))
        });
    }

    /// Called after the last layer of a rendered frame.
    pub fn finish(&mut self) {
        self.inherited.forget();
        if !std::mem::take(&mut self.shows_placeholder) {
            self.placeholder = None;
        }
    }
}

/// Adds the items of one layer to its list.
struct ListBuilder<'a> {
    list: &'a mut DrawList2d,
    extractor: &'a mut Extractor2d,
    scope: Scope<'a>,
    space: Space,
    view: &'a View,
    colors: ColorCache,
    /// The last lookup, since consecutive sprites tend to share an image.
    last_image: Option<(Asset, Option<sprites::ImageRef>)>,
    /// The last sprite that was cut up, and the corner and the size of its cell.
    last_cells: Option<(sprites::Cut, [UVec2; 2])>,
    /// That of the object that is being added.
    material: Option<u32>,
    inherited_types: Option<[TypeKey; 5]>,
}

/// The pose and sort order of an object, or of something that an effect draws.
#[derive(Clone, Copy)]
struct Placement {
    object: Object,
    pose: Pose,
    anchor: Option<Place>,
    opacity: f32,
    clip: Option<u32>,
    height: f32,
    depth: f32,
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
        let world = self.scope.world();
        for (id, values) in shown_in::<T>(world, self.scope.layer, ty) {
            let columns = self.scope.columns(id);
            // On a mesh, a material is for the mesh, and not for a label or an icon on the same object.
            let is_2d = [Builtins::MESH, Builtins::MODEL].iter().all(|&ty| world.types[ty].column(id).is_none());
            for (row, (&object, value)) in world.tables[id].objects().iter().zip(values).enumerate() {
                if columns.is_seen(row)
                    && let Some(placement) = self.begin_object(object, columns.surface(row).filter(|_| is_2d), &pose)
                {
                    add(self, &placement, value);
                }
            }
        }
    }

    /// Returns `None` if the object is not drawn in this view, or its material is still loading.
    #[inline]
    fn begin_object(
        &mut self,
        object: Object,
        surface: Option<Surface<'_>>,
        pose: impl Fn(Object) -> Pose,
    ) -> Option<Placement> {
        let inherited = self.inherited(object);
        (if inherited.anchor.is_some() { self.scope.shows_anchored } else { self.scope.shows_unanchored })
            .then_some(())?;
        self.material = match surface {
            Some(surface) => Some(self.add_material(surface)?),
            None => None,
        };
        Some(self.place(object, inherited, &pose))
    }

    fn drawing(&mut self, mut placement: Placement, parts: &[Flat]) {
        for part in parts {
            match part {
                Flat::Sprites { sprite, instances, is_in_world } => {
                    let pose = if *is_in_world { Pose::default() } else { placement.pose };
                    self.sprite_slice(&Placement { pose, ..placement }, sprite, instances);
                }
                Flat::Element(position, element) => {
                    // An element is not the label of its owner's button or anchor.
                    let at = &Placement { object: Object::NONE, ..placement.moved(*position) };
                    match element {
                        Element::Sprite(sprite) => self.sprite(at, sprite),
                        Element::Rectangle(rectangle) => self.rectangle(at, rectangle),
                        Element::Text(text) => self.text(at, text),
                        Element::ClipRect(rect) => placement.clip = Some(self.add_clip(at, *rect)),
                    }
                }
            }
        }
    }

    fn add_material(&mut self, surface: Surface<'_>) -> Option<u32> {
        let key = self.scope.material_key(surface)?;
        let start = surface.add_to(&mut self.list.data, &key, &mut self.colors) as usize;
        self.list.materials.push((key, start..self.list.data.0.len()));
        Some(self.list.materials.len() as u32 - 1)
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
        let Placement { opacity, clip, height, depth, sequence, .. } = *placement;
        let (order, mut color) = ((height, sequence, self.list.items.len() as u32), self.colors.linear(color));
        color[3] *= opacity;
        self.list.items.push(Item { plane, color, kind, material: self.material, clip, depth, order });
    }
}
