use glam::Vec3;
use kumiki::value::to_bytes;
use kumiki::{Layer, LayerSettings, Object, Transform};

use super::Extractor;
use crate::frame::new_context;
use crate::world::{Builtins, World};

/// A world and its extractor, a frame at a time.
struct Stage {
    world: World,
    layer: Layer,
    extractor: Extractor,
    frame: u64,
}

impl Stage {
    fn new() -> Self {
        let mut world = World::new(new_context());
        let layer = world.layers.create("main", LayerSettings::default());
        world.place_layer(layer, 0);
        Self { world, layer, extractor: Extractor::default(), frame: 0 }
    }

    fn cube_at(&mut self, x: f32) -> Object {
        let object = self.world.spawn(self.layer, "", 0);
        for ty in [Builtins::TRANSFORM, Builtins::MESH] {
            let datum = self.world.stage(ty, &[]).unwrap();
            self.world.equip(object, datum);
        }
        self.world.place(object);
        self.move_to(object, x);
        object
    }

    fn move_to(&mut self, object: Object, x: f32) {
        self.world.assign(object, Builtins::TRANSFORM, &to_bytes(&Transform::at(Vec3::X * x)));
    }

    /// Ends a frame, and says where the cubes are drawn a quarter of the way into it.
    fn drawn(&mut self) -> Vec<f32> {
        self.frame += 1;
        self.extractor.capture(&self.world, self.frame);
        self.world.cuts.clear();
        let cubes = &self.extractor.compose(&self.world, |_| std::iter::empty(), 0.25).layers[0].opaque[0];
        let mut places: Vec<f32> = cubes.iter().map(|cube| cube.rows[0][3]).collect();
        places.sort_by(f32::total_cmp);
        places
    }
}

#[test]
fn a_move_is_interpolated_and_then_comes_to_rest() {
    let mut stage = Stage::new();
    let cube = stage.cube_at(0.0);
    stage.drawn();
    stage.move_to(cube, 4.0);
    assert_eq!([stage.drawn(), stage.drawn(), stage.drawn()], [[1.0], [4.0], [4.0]]);
}

#[test]
fn a_spawn_is_not_interpolated_even_in_a_reused_slot() {
    let mut stage = Stage::new();
    let first = stage.cube_at(-8.0);
    stage.drawn();
    stage.world.despawn(first);
    assert_eq!(stage.cube_at(8.0).index(), first.index());
    assert_eq!(stage.drawn(), [8.0]);
}

#[test]
fn a_child_follows_its_parents_move_and_its_teleport() {
    let mut stage = Stage::new();
    let (parent, child) = (stage.cube_at(0.0), stage.cube_at(100.0));
    stage.world.set_parent(child, Some(parent));
    stage.drawn();
    stage.move_to(parent, 4.0);
    assert_eq!(stage.drawn(), [1.0, 101.0]);
    stage.move_to(parent, 40.0);
    stage.world.cuts.push(parent);
    assert_eq!(stage.drawn(), [40.0, 140.0]);
}

#[test]
fn a_paused_layer_is_not_interpolated() {
    let mut stage = Stage::new();
    let cube = stage.cube_at(0.0);
    stage.drawn();
    stage.move_to(cube, 4.0);
    stage.world.layers[stage.layer].settings.update = false;
    assert_eq!(stage.drawn(), [4.0]);
}

#[test]
fn frames_that_were_never_captured_are_not_interpolated_over() {
    let mut stage = Stage::new();
    let cube = stage.cube_at(0.0);
    stage.drawn();
    stage.frame += 10;
    stage.move_to(cube, 4.0);
    assert_eq!(stage.drawn(), [4.0]);
}
