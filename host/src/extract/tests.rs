use glam::Vec3;
use kumiki::value::to_bytes;
use kumiki::{Layer, LayerSettings, Object, Transform};

use super::Extractor;
use crate::assets::{AssetFolders, Settings};
use crate::frame::{Simulation, SimulationOptions};
use crate::world::Builtins;

/// A world and its extractor, a frame at a time.
struct Stage {
    simulation: Simulation,
    layer: Layer,
    extractor: Extractor,
    frame: u64,
}

impl Stage {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (folders, settings) = (AssetFolders::new(folder.path()), Settings::default());
        let options = SimulationOptions { folders, settings, profile: folder.path().into(), seed: 0, parallel: false };
        let mut simulation = Simulation::new(options);
        let world = simulation.world_mut();
        let layer = world.layers.create("main", LayerSettings::default());
        world.place_layer(layer, 0);
        Self { simulation, layer, extractor: Extractor::default(), frame: 0 }
    }

    fn cube_at(&mut self, x: f32) -> Object {
        let object = self.simulation.world_mut().spawn(self.layer, "", 0);
        for ty in [Builtins::TRANSFORM, Builtins::MESH] {
            let datum = self.simulation.world_mut().stage(ty, &[]).unwrap();
            self.simulation.world_mut().equip(object, datum);
        }
        self.simulation.world_mut().place(object);
        self.move_to(object, x);
        object
    }

    fn move_to(&mut self, object: Object, x: f32) {
        self.simulation.world_mut().assign(object, Builtins::TRANSFORM, &to_bytes(&Transform::at(Vec3::X * x)));
    }

    /// Ends a frame, and says where the cubes are drawn a quarter of the way into it.
    fn drawn(&mut self) -> Vec<f32> {
        self.frame += 1;
        self.extractor.capture(self.simulation.world(), self.frame);
        self.simulation.world_mut().cuts.clear();
        let cubes = &self.extractor.compose(&self.simulation, 0.25).layers[0].opaque[0];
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
    stage.simulation.world_mut().despawn(first);
    assert_eq!(stage.cube_at(8.0).index(), first.index());
    assert_eq!(stage.drawn(), [8.0]);
}

#[test]
fn a_child_follows_its_parents_move_and_its_teleport() {
    let mut stage = Stage::new();
    let (parent, child) = (stage.cube_at(0.0), stage.cube_at(100.0));
    stage.simulation.world_mut().set_parent(child, Some(parent));
    stage.drawn();
    stage.move_to(parent, 4.0);
    assert_eq!(stage.drawn(), [1.0, 101.0]);
    stage.move_to(parent, 40.0);
    stage.simulation.world_mut().cuts.push(parent);
    assert_eq!(stage.drawn(), [40.0, 140.0]);
}

#[test]
fn a_paused_layer_is_not_interpolated() {
    let mut stage = Stage::new();
    let cube = stage.cube_at(0.0);
    stage.drawn();
    stage.move_to(cube, 4.0);
    stage.simulation.world_mut().layers[stage.layer].settings.update = false;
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
