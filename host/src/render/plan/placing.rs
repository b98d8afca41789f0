//! Lists every piece of everything in a layer, in the order of drawing.

use glam::{Vec3, Vec4};

use super::placement::{GpuInstance, Placement, mirrors, scene_rows};
use crate::assets::model::{Bounds, Part};
use crate::render::camera::Camera;
use crate::render::pipelines::Features;
use crate::render::store::{Piece, Placing, Store};
use crate::render::{Copies, Instance, LayerList, Look, OneCopy, ShaderData, Solid, Subject};

/// What the instances of one draw call have in common.
#[derive(Clone, Copy)]
pub struct Kind {
    pub source: Source,
    pub features: Features,
}

#[derive(Clone, Copy)]
pub enum Source {
    Plain(Solid),
    /// Indices into the layer's copies, and into the pieces of their subject.
    Piece {
        copies: usize,
        piece: usize,
    },
}

/// Its vectors keep their memory from one layer to the next.
#[derive(Default)]
pub(super) struct Placed {
    /// Those of a kind are together.
    pub opaque: Vec<Placement>,
    /// The farthest first.
    pub transparent: Vec<Placement>,
    /// The opaque ones of the piece at hand that need its second kind.
    mirrored: Vec<Placement>,
}

/// A piece's way from its own space to its model's.
struct Mount {
    /// None where the shader does it, or nothing needs doing.
    node: Option<[Vec4; 3]>,
    joints: u32,
    weights: u32,
    joints_mirror: bool,
    bounds: Bounds,
}

impl Placed {
    pub fn add_plain(&mut self, layer: &LayerList, camera: &Camera, store: &Store, kinds: &mut Vec<Kind>) {
        self.opaque.clear();
        self.transparent.clear();
        let first = kinds.len() as u32;
        kinds.extend(Solid::ALL.map(|solid| Kind { source: Source::Plain(solid), features: Features::NONE }));
        let halves = Solid::ALL.map(|solid| store.solid(solid).bounds.half_size());
        let place = |solid: Solid, instance: &Instance| {
            let [mut x, mut y, mut z] = scene_rows(instance, camera)?;
            // Every solid is symmetric in X, so this restores the winding and changes nothing else.
            if mirrors([x, y, z]) {
                (x.x, y.x, z.x) = (-x.x, -y.x, -z.x);
            }
            let gpu = GpuInstance { instance: placed([x, y, z], instance), starts: [0; 3] };
            let (center, half) = (Vec3::new(x.w, y.w, z.w), halves[solid as usize]);
            Some(Placement { kind: first + solid as u32, gpu, center, half })
        };
        for (solid, instances) in Solid::ALL.into_iter().zip(&layer.opaque) {
            self.opaque.extend(instances.iter().filter_map(|instance| place(solid, instance)));
        }
        self.transparent.extend(layer.transparent.iter().filter_map(|(solid, instance)| place(*solid, instance)));
    }

    /// The layer's data begins at `base` in the plan's.
    pub fn add_copies(&mut self, layer: &LayerList, base: u32, camera: &Camera, store: &Store, kinds: &mut Vec<Kind>) {
        for (copies, Copies { look, all }) in layer.copies.iter().enumerate() {
            for (index, piece) in store.pieces(&look.subject).iter().enumerate() {
                let (source, features) = (Source::Piece { copies, piece: index }, features(look, piece, store));
                let kind = kinds.len() as u32;
                kinds.extend([features, features | Features::MIRRORED].map(|features| Kind { source, features }));
                let is_see_through = features.has(Features::SEE_THROUGH | Features::SHADER_ALPHA);
                for copy in all {
                    let Some(rows) = scene_rows(&copy.instance, camera) else { continue };
                    for_each_mount(look, piece, copy, &layer.data, |mount| {
                        let (placement, is_mirrored) = mount.place(rows, copy, kind, base);
                        match (is_see_through || copy.instance.color[3] < 1.0, is_mirrored) {
                            _ if !placement.center.is_finite() => {}
                            (true, _) => self.transparent.push(placement),
                            (false, true) => self.mirrored.push(placement),
                            (false, false) => self.opaque.push(placement),
                        }
                    });
                }
                self.opaque.append(&mut self.mirrored);
            }
        }
    }

    pub fn sort(&mut self, camera: &Camera) {
        // Adding zero turns −0 into 0, which `total_cmp` would tell apart.
        let forward = camera.forward();
        let depth = |placement: &Placement| placement.center.dot(forward) + 0.0;
        self.transparent.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    }
}

impl Mount {
    /// Also says whether the piece is mirrored, in which case it has the kind after `kind`.
    fn place(&self, object: [Vec4; 3], copy: &OneCopy, kind: u32, base: u32) -> (Placement, bool) {
        let through = |[x, y, z]: [Vec4; 3]| object.map(|row| x * row.x + y * row.y + z * row.z + Vec4::W * row.w);
        let rows = self.node.map_or(object, through);
        let is_mirrored = mirrors(rows) != self.joints_mirror;
        let starts = [copy.finish, self.joints, self.weights].map(|start| base + start);
        let (center, half) = (self.bounds.center().extend(1.0), self.bounds.half_size());
        let placement = Placement {
            kind: kind + u32::from(is_mirrored),
            gpu: GpuInstance { instance: placed(rows, &copy.instance), starts },
            center: Vec3::from_array(rows.map(|row| row.dot(center))),
            // No morph target moves a vertex farther than across the bounds.
            half: half + 2.0 * half.max_element() * copy.pose.overshoot,
        };
        (placement, is_mirrored)
    }
}

fn for_each_mount(look: &Look, piece: &Piece, copy: &OneCopy, data: &ShaderData, mut take: impl FnMut(Mount)) {
    let (pose, rows) = (&copy.pose, ShaderData::ROWS_PER_MATRIX);
    let fixed = Mount { node: None, joints: 0, weights: 0, joints_mirror: false, bounds: piece.bounds };
    match (&piece.placing, &look.subject) {
        (Placing::Fixed, _) | (_, Subject::Solid(_)) => take(fixed),
        (Placing::Jointed, _) => take(Mount { joints: pose.nodes, bounds: pose.bounds, ..fixed }),
        (Placing::Parts(parts), Subject::Model(file)) => {
            for Part { node, skin, weights, .. } in parts.iter().map(|&part| &file.parts[part]) {
                let weights = pose.weights + weights.start as u32;
                take(match skin.map(|skin| pose.joints + rows * file.skins[skin].first_joint as u32) {
                    Some(joints) => {
                        let joints_mirror = mirrors(data.matrix(joints));
                        Mount { node: None, joints, weights, joints_mirror, bounds: pose.bounds }
                    }
                    None => Mount { node: Some(data.matrix(pose.nodes + rows * *node as u32)), weights, ..fixed },
                });
            }
        }
    }
}

fn features(look: &Look, piece: &Piece, store: &Store) -> Features {
    let is_skinned = matches!((&piece.placing, &look.subject), (Placing::Parts(parts), Subject::Model(file))
        if file.parts[parts[0]].skin.is_some());
    let shader = look.shader.as_deref();
    let shows_image = look.image.is_some() && shader.is_none();
    let is_solid = matches!(look.subject, Subject::Solid(_));
    piece.features.without(Features::COLOR_MAP.when(shows_image))
        | Features::DETAILED
        | Features::JOINTED.when(matches!(piece.placing, Placing::Jointed))
        | Features::SKINNED.when(is_skinned)
        | (Features::FINISH | Features::SHINY).when(look.has_finish)
        | Features::UNLIT.when(look.unlit)
        | Features::IMAGE.when(shows_image)
        | Features::MASKED.when(shows_image && is_solid && store.image(look.image.as_ref()).has_holes)
        | Features::SHADER_ALPHA.when(shader.is_some_and(|shader| shader.is_transparent))
        | Features::DISCARDS.when(shader.is_some_and(|shader| shader.discards))
}

#[inline]
fn placed(rows: [Vec4; 3], instance: &Instance) -> Instance {
    let [r, g, b, a] = instance.color;
    Instance { rows: rows.map(|row| row.to_array()), color: [r, g, b, a.min(1.0)] }
}
