use glam::{Quat, Vec3};
use kumiki::value::to_bytes;
use kumiki::{Color, Layer, LayerSettings, Mesh, Object, Shape, Transform};
use kumiki_assets::{AssetFolders, Settings};
use kumiki_sim::{Simulation, SimulationOptions};
use kumiki_world::{Builtins, Pose, TypeKey};

use super::Extractor;
use crate::{BuiltinShape, Instance};

/// A world and its extractor, stepped one frame at a time.
struct Fixture {
    simulation: Simulation,
    layer: Layer,
    extractor: Extractor,
    frame: u64,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (folders, settings) = (AssetFolders::new(folder.path()), Settings::default());
        let options = SimulationOptions {
            subsystems: &kumiki_builtins::SUBSYSTEMS,
            folders,
            settings,
            profile: folder.path().into(),
            seed: 0,
            parallel: false,
        };
        let mut simulation = Simulation::new(options);
        let world = simulation.world_mut();
        let layer = world.layers.create("main", LayerSettings::default());
        world.place_layer(layer, 0);
        Self { simulation, layer, extractor: Extractor::default(), frame: 0 }
    }

    fn cube_at(&mut self, x: f32) -> Object {
        self.object_at(x, &[Builtins::TRANSFORM, Builtins::MESH])
    }

    fn object_at(&mut self, x: f32, types: &[TypeKey]) -> Object {
        let object = self.simulation.world_mut().spawn(self.layer, "", 0);
        for &ty in types {
            let staged = self.simulation.world_mut().stage(ty, &[]).unwrap();
            self.simulation.world_mut().add_to_pending(object, staged);
        }
        self.simulation.world_mut().place(object);
        self.move_to(object, x);
        object
    }

    fn move_to(&mut self, object: Object, x: f32) {
        self.simulation.world_mut().assign(object, Builtins::TRANSFORM, &to_bytes(&Transform::at(Vec3::X * x)));
    }

    fn set_parent(&mut self, child: Object, parent: Object) {
        self.simulation.world_mut().set_parent(child, Some(parent));
    }

    /// Moves an object, but not its children, to a new layer at this index in the layer order.
    fn send_to_new_layer(&mut self, object: Object, place: usize, update: bool) -> Layer {
        let world = self.simulation.world_mut();
        let layer = world.layers.create("other", LayerSettings { update, ..LayerSettings::default() });
        world.place_layer(layer, place);
        world.set_layer(object, layer);
        layer
    }

    /// The first layer's shapes in the last draw list.
    fn shapes(&self) -> Vec<(BuiltinShape, Instance)> {
        let shape_batches = self.extractor.draw_list().layers[0].shape_batches.iter();
        shape_batches.flat_map(|batch| batch.shapes().iter().copied().zip(batch.instances().iter().copied())).collect()
    }

    /// Ends a frame, and returns the X positions at which the cubes are drawn a quarter of the way into it.
    fn drawn(&mut self) -> Vec<f32> {
        self.frame += 1;
        let layers = &self.extractor.extract(&self.simulation, self.frame, 0.25, None).layers;
        self.simulation.world_mut().teleported.clear();
        let shape_batches = layers.iter().flat_map(|layer| &layer.shape_batches);
        let mut places: Vec<f32> = shape_batches.flat_map(|it| it.instances()).map(|cube| cube.rows[0][3]).collect();
        places.sort_by(f32::total_cmp);
        places
    }
}

#[test]
fn a_move_is_interpolated_and_then_comes_to_rest() {
    let mut fixture = Fixture::new();
    let cube = fixture.cube_at(0.0);
    fixture.drawn();
    fixture.move_to(cube, 4.0);
    assert_eq!([fixture.drawn(), fixture.drawn(), fixture.drawn()], [[1.0], [4.0], [4.0]]);
}

#[test]
fn a_spawn_is_not_interpolated_even_in_a_reused_slot() {
    let mut fixture = Fixture::new();
    let first = fixture.cube_at(-8.0);
    fixture.drawn();
    fixture.simulation.world_mut().despawn(first);
    assert_eq!(fixture.cube_at(8.0).index(), first.index());
    assert_eq!(fixture.drawn(), [8.0]);
}

#[test]
fn a_child_follows_its_parents_move_and_its_teleport() {
    let mut fixture = Fixture::new();
    let (parent, child) = (fixture.cube_at(0.0), fixture.cube_at(100.0));
    fixture.simulation.world_mut().set_parent(child, Some(parent));
    fixture.drawn();
    fixture.move_to(parent, 4.0);
    assert_eq!(fixture.drawn(), [1.0, 101.0]);
    fixture.move_to(parent, 40.0);
    fixture.simulation.world_mut().teleported.push(parent);
    assert_eq!(fixture.drawn(), [40.0, 140.0]);
}

#[test]
fn a_paused_layer_is_not_interpolated() {
    let mut fixture = Fixture::new();
    let cube = fixture.cube_at(0.0);
    fixture.drawn();
    fixture.move_to(cube, 4.0);
    fixture.simulation.world_mut().layers[fixture.layer].settings.update = false;
    assert_eq!(fixture.drawn(), [4.0]);
}

#[test]
fn a_child_in_a_paused_layer_stays_on_its_running_ancestors() {
    let mut fixture = Fixture::new();
    let [root, joint, child] = [0.0, 10.0, 100.0].map(|x| fixture.cube_at(x));
    fixture.set_parent(joint, root);
    fixture.set_parent(child, joint);
    let sibling = fixture.cube_at(200.0);
    fixture.set_parent(sibling, joint);
    fixture.send_to_new_layer(child, 1, false);
    fixture.drawn();
    fixture.move_to(root, 4.0);
    assert_eq!([fixture.drawn(), fixture.drawn()], [[1.0, 11.0, 111.0, 211.0], [4.0, 14.0, 114.0, 214.0]]);
}

#[test]
fn a_child_stays_on_a_parent_in_a_paused_layer() {
    let mut fixture = Fixture::new();
    let [parent, child] = [0.0, 100.0].map(|x| fixture.cube_at(x));
    fixture.set_parent(child, parent);
    fixture.send_to_new_layer(parent, 1, false);
    fixture.drawn();
    fixture.move_to(parent, 4.0);
    assert_eq!(fixture.drawn(), [4.0, 104.0]);
}

#[test]
fn a_child_follows_a_parent_that_has_left_a_layer_just_before_its_removal() {
    let mut fixture = Fixture::new();
    let [parent, child] = [0.0, 100.0].map(|x| fixture.cube_at(x));
    fixture.set_parent(child, parent);
    let doomed = fixture.send_to_new_layer(parent, 1, true);
    fixture.drawn();
    fixture.simulation.world_mut().set_layer(parent, fixture.layer);
    fixture.simulation.world_mut().remove_layer(doomed);
    fixture.drawn();
    fixture.drawn();
    fixture.move_to(parent, 4.0);
    assert_eq!([fixture.drawn(), fixture.drawn()], [[1.0, 101.0], [4.0, 104.0]]);
}

#[test]
fn frames_that_were_never_captured_are_not_interpolated_over() {
    let mut fixture = Fixture::new();
    let cube = fixture.cube_at(0.0);
    fixture.drawn();
    fixture.frame += 10;
    fixture.move_to(cube, 4.0);
    assert_eq!(fixture.drawn(), [4.0]);
}

#[test]
fn a_move_is_interpolated_although_its_object_changes_its_row_or_its_table() {
    let mut fixture = Fixture::new();
    let [first, second, third] = [0.0, 100.0, 200.0].map(|x| fixture.cube_at(x));
    fixture.drawn();
    fixture.move_to(second, 104.0);
    fixture.move_to(third, 204.0);
    fixture.simulation.world_mut().despawn(first);
    assert_eq!(fixture.drawn(), [101.0, 201.0]);
    fixture.move_to(third, 208.0);
    fixture.simulation.world_mut().set_enabled(third, Builtins::TRANSFORM, false);
    fixture.simulation.world_mut().teleported.clear();
    assert_eq!(fixture.drawn(), [104.0, 205.0]);
}

#[test]
fn a_child_follows_ancestors_that_are_not_drawn() {
    let mut fixture = Fixture::new();
    let [root, joint] = [0.0, 10.0].map(|x| fixture.object_at(x, &[Builtins::TRANSFORM]));
    let child = fixture.cube_at(100.0);
    fixture.set_parent(joint, root);
    fixture.set_parent(child, joint);
    assert_eq!([fixture.drawn(), fixture.drawn()], [[110.0], [110.0]]);
    fixture.move_to(root, 4.0);
    assert_eq!([fixture.drawn(), fixture.drawn()], [[111.0], [114.0]]);
}

#[test]
fn a_reparented_child_is_updated_although_nothing_moves() {
    let mut fixture = Fixture::new();
    let [one, other, child] = [0.0, 10.0, 100.0].map(|x| fixture.cube_at(x));
    fixture.set_parent(child, one);
    fixture.drawn();
    fixture.drawn();
    fixture.set_parent(child, other);
    fixture.simulation.world_mut().teleported.clear();
    assert_eq!(fixture.drawn(), [0.0, 10.0, 110.0]);
}

#[test]
fn a_still_object_takes_its_new_shape_and_color() {
    let mut fixture = Fixture::new();
    let [_, cube] = [0.0, 1.0].map(|x| fixture.cube_at(x));
    fixture.drawn();
    fixture.drawn();
    let mesh = Mesh::new(Shape::Sphere, Color::BLACK);
    fixture.simulation.world_mut().assign(cube, Builtins::MESH, &to_bytes(&mesh));
    assert_eq!(fixture.drawn(), [0.0, 1.0]);
    let looks: Vec<_> = fixture.shapes().iter().map(|(shape, instance)| (*shape, instance.color[0])).collect();
    assert_eq!(looks, [(BuiltinShape::Cube, 1.0), (BuiltinShape::Sphere, 0.0)]);
}

#[test]
fn an_instance_has_the_matrix_of_its_interpolated_pose() {
    let transform = |seed: usize| {
        let seed = seed as f32;
        let rotation = Quat::from_axis_angle(Vec3::new(1.0, seed, -2.0).normalize(), seed);
        Transform { rotation, position: Vec3::new(seed, 2.0, -seed), scale: Vec3::new(seed / 8.0, -1.0, 2.0) }
    };
    let mut fixture = Fixture::new();
    let cubes = [(); 8].map(|()| fixture.cube_at(0.0));
    fixture.set_parent(cubes[7], cubes[1]);
    for frame in 0..2 {
        for (index, &cube) in cubes.iter().enumerate() {
            let value = to_bytes(&transform(index * (frame + 2) + 1));
            fixture.simulation.world_mut().assign(cube, Builtins::TRANSFORM, &value);
        }
        fixture.drawn();
    }
    let local = |index: usize| Pose::of(&transform(index * 2 + 1)).lerp(&Pose::of(&transform(index * 3 + 1)), 0.25);
    let poses = (0..7).map(local).chain([local(1).then(&local(7))]);
    assert_eq!(fixture.shapes().len(), cubes.len());
    for (pose, (_, instance)) in poses.zip(fixture.shapes()) {
        let is_close = |(row, found): (usize, glam::Vec4)| found.abs_diff_eq(pose.to_matrix().row(row), 1e-4);
        assert!(instance.vectors().into_iter().enumerate().all(is_close), "{instance:?} is not {pose:?}");
    }
}
