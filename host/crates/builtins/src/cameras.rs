//! Which cameras are drawn, and in which order.

use kumiki::{Asset, Camera, Layer, Material, Object, RenderGroups, ShaderParams, Sprite};
use kumiki_base::{Diagnostic, diagnostic};
use kumiki_world::{Builtins, TypeKey, World};

/// For one layer.
pub const CAMERA_LIMIT: usize = 64;
pub const TARGET_SIDE_LIMIT: u32 = 4096;

/// An image, and the cameras that render to it in draw order. The first gives its size.
pub struct Target {
    pub image: Asset,
    pub cameras: Vec<(Layer, Object, Camera)>,
}

/// The layer's cameras in draw order, without those that an earlier one of the same viewport and target replaces.
pub fn list_cameras(world: &World, layer: Layer, out: &mut Vec<(Object, Camera)>) {
    out.clear();
    out.extend(world.cameras(layer).map(|(object, &camera)| (object, camera)));
    out.sort_unstable_by_key(|(object, camera)| world.camera_rank(*object, camera));
    let mut kept = 0;
    for index in 0..out.len() {
        let place = |(_, camera): &(Object, Camera)| (camera.viewport, camera.target);
        if kept < CAMERA_LIMIT && !out[..kept].iter().any(|earlier| place(earlier) == place(&out[index])) {
            out.swap(kept, index);
            kept += 1;
        }
    }
    out.truncate(kept);
}

pub fn has_valid_target_size(camera: &Camera) -> bool {
    camera.target_size.min_element() > 0 && camera.target_size.max_element() <= TARGET_SIDE_LIMIT
}

/// The groups that an object is in.
#[inline]
pub fn groups_of(world: &World, object: Object, ty: TypeKey) -> u32 {
    let groups = world.builtin::<RenderGroups>(object, ty).filter(|_| world.enabled(object, ty) == Some(true));
    groups.unwrap_or_default().mask
}

/// The cameras' targets, each after those that it shows. Where targets form a cycle, this returns an error that names
/// them, and one of them comes before a target that it shows.
pub fn targets(world: &World) -> (Vec<Target>, Vec<Diagnostic>) {
    let (mut found, mut cameras): (Vec<Target>, _) = Default::default();
    for &layer in world.layers.order().iter().filter(|&&it| world.cameras(it).any(|it| it.1.target != Asset::NONE)) {
        list_cameras(world, layer, &mut cameras);
        for &(object, camera) in cameras.iter().filter(|(_, it)| it.target != Asset::NONE && has_valid_target_size(it))
        {
            let image = Asset::new(&format!("@{}", camera.target.name().trim_start_matches('@')));
            match found.iter_mut().find(|target| target.image == image) {
                Some(target) => target.cameras.push((layer, object, camera)),
                None => found.push(Target { image, cameras: vec![(layer, object, camera)] }),
            }
        }
    }
    let mut sorter = Sorter { world, unsorted: found, path: Vec::new(), sorted: Vec::new(), cycles: Vec::new() };
    while let Some(first) = sorter.unsorted.first() {
        sorter.visit(first.image);
    }
    (sorter.sorted, sorter.cycles)
}

/// A depth-first search. Unlike a topological sort, it gives an order in spite of cycles.
struct Sorter<'a> {
    world: &'a World,
    unsorted: Vec<Target>,
    path: Vec<Asset>,
    sorted: Vec<Target>,
    cycles: Vec<Diagnostic>,
}

impl Sorter<'_> {
    fn visit(&mut self, image: Asset) {
        if let Some(start) = self.path.iter().position(|&outer| outer == image) {
            let names: Vec<String> = self.path[start..].iter().map(Asset::to_string).collect();
            let last = &names[names.len() - 1];
            let cycle = diagnostic!(
                "camera targets form a cycle ({} -> {image}), so `{last}` leaves out what shows `{image}`",
                names.join(" -> ")
            );
            self.cycles.push(cycle.help("hide that from the camera with `RenderGroups` and `Camera.groups`"));
        } else if let Some(index) = self.unsorted.iter().position(|target| target.image == image) {
            let target = self.unsorted.remove(index);
            self.path.push(image);
            shown_images(self.world, &target).into_iter().for_each(|shown| self.visit(shown));
            self.path.pop();
            self.sorted.push(target);
        }
    }
}

/// The images that are not files, among those that the target's cameras may see.
fn shown_images(world: &World, target: &Target) -> Vec<Asset> {
    let (mut images, groups) = (Vec::new(), world.types.key_of::<RenderGroups>());
    let mut add = |object: Object, image: Asset| {
        let sees = |(layer, _, camera): &(Layer, Object, Camera)| {
            world.layer_of(object) == Some(*layer) && camera.groups & groups_of(world, object, groups) != 0
        };
        if !image.is_file()
            && !images.contains(&image)
            && target.cameras.iter().any(sees)
            && world.anchor_of(object).is_none()
        {
            images.push(image);
        }
    };
    world.running::<Sprite>(Builtins::SPRITE).for_each(|(object, sprite)| add(object, sprite.path));
    world.running::<Material>(Builtins::MATERIAL).for_each(|(object, material)| add(object, material.image));
    for (object, params) in world.running::<ShaderParams>(world.types.key_of::<ShaderParams>()) {
        params.images.values().for_each(|&image| add(object, image));
    }
    images
}
