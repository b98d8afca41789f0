//! The scenes, with Kumiki's default picture settings: 4 samples, 3 cascades of 1,024 texels, and no tone curve.

use std::f32::consts::PI;

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::image::{ImageArrayLayout, ImageLoaderSettings, ImageSampler};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::prelude::*;
use bevy::sprite_render::{TileData, TilemapChunk, TilemapChunkTileData};
use bevy::world_serialization::WorldInstanceReady;

use crate::{Frame, Loading, Target};

/// The luminance that Bevy's default exposure shows as white.
const WHITE: f32 = 1000.0;

/// The number that the benchmark edits, to time a change of gameplay.
const RISE: f32 = 1.0;

#[derive(Component)]
struct Drift;

#[derive(Component)]
struct Label(u32);

pub fn add(app: &mut App, case: &str) {
    match case {
        "sprites" => app.add_systems(Startup, (camera_2d, sprites)),
        "tilemap" => app.add_systems(Startup, (camera_2d, tilemap)).add_systems(Update, pan),
        "labels" => app.add_systems(Startup, (camera_2d, labels)).add_systems(Update, count),
        "cubes" => app.add_systems(Startup, (stage, sun, cubes)),
        "characters" => app.add_systems(Startup, (stage, sun, characters)),
        "lights" => app.add_systems(Startup, (stage, lights)),
        _ => panic!("there is no case `{case}`"),
    };
    app.add_systems(Update, drift.run_if(|frame: Res<Frame>| frame.0 > 0));
}

/// The middle of each cell, in a grid of this size around the origin.
fn grid(columns: u32, rows: u32, size: Vec2) -> impl Iterator<Item = Vec2> {
    let cells = uvec2(columns, rows).as_vec2();
    (0..columns * rows)
        .map(move |index| ((uvec2(index % columns, index / columns).as_vec2() + 0.5) / cells - 0.5) * size)
}

fn drift(time: Res<Time>, mut moving: Query<&mut Transform, With<Drift>>) {
    for mut transform in &mut moving {
        transform.translation.y += RISE * 0.1 * time.delta_secs();
        transform.rotate_z(time.delta_secs());
    }
}

fn camera_2d(mut commands: Commands, target: Res<Target>) {
    commands.spawn((Camera2d, target.component()));
}

fn sprites(mut commands: Commands, server: Res<AssetServer>, mut loading: ResMut<Loading>) {
    let image = server.load("tiles.png");
    loading.assets.push(image.clone().untyped());
    let sprite = Sprite {
        image,
        custom_size: Some(Vec2::splat(2.0)),
        rect: Some(Rect::new(0.0, 16.0, 16.0, 32.0)),
        ..default()
    };
    commands.spawn_batch(
        grid(400, 250, vec2(1200.0, 700.0))
            .map(move |at| (sprite.clone(), Transform::from_translation(at.extend(0.0)), Drift)),
    );
}

fn tilemap(mut commands: Commands, server: Res<AssetServer>, mut loading: ResMut<Loading>) {
    const CHUNK: u32 = 50;
    let settings = |settings: &mut ImageLoaderSettings| {
        settings.array_layout = Some(ImageArrayLayout::GridCount { columns: 8, rows: 6 });
        settings.sampler = ImageSampler::nearest();
    };
    let tileset: Handle<Image> = server.load_builder().with_settings(settings).load("tiles.png");
    loading.assets.push(tileset.clone().untyped());
    for corner in (0..400).map(|index| uvec2(index % 20, index / 20) * CHUNK) {
        // A chunk's rows go up, and the map's go down.
        let cell = |index: u32| (corner.y + CHUNK - 1 - index / CHUNK) * 1000 + corner.x + index % CHUNK;
        let tiles = (0..CHUNK * CHUNK).map(|index| Some(TileData::from_tileset_index(7 + (cell(index) % 7) as u16)));
        let middle = (corner + CHUNK / 2).as_vec2() * vec2(16.0, -16.0) - vec2(640.0, -360.0);
        commands.spawn((
            TilemapChunk {
                chunk_size: UVec2::splat(CHUNK),
                tile_display_size: UVec2::splat(16),
                tileset: tileset.clone(),
                ..default()
            },
            TilemapChunkTileData(tiles.collect()),
            Transform::from_translation(middle.extend(0.0)),
        ));
    }
}

fn pan(frame: Res<Frame>, mut camera: Single<&mut Transform, With<Camera>>) {
    camera.translation = vec3(4.0, -4.0, 0.0) * frame.0 as f32;
}

fn labels(mut commands: Commands, server: Res<AssetServer>, mut loading: ResMut<Loading>) {
    let font: Handle<Font> = server.load("font.ttf");
    loading.assets.push(font.clone().untyped());
    let font = TextFont { font: font.into(), font_size: FontSize::Px(12.0), ..default() };
    for (at, index) in grid(25, 40, vec2(1200.0, 700.0)).zip(0..) {
        commands.spawn((Text2d::default(), font.clone(), Transform::from_translation(at.extend(0.0)), Label(index)));
    }
}

fn count(frame: Res<Frame>, mut labels: Query<(&mut Text2d, &Label)>) {
    for (mut text, label) in &mut labels {
        text.0 = (frame.0 * 1000 + label.0).to_string();
    }
}

fn matte(color: Color) -> StandardMaterial {
    StandardMaterial { base_color: color, perceptual_roughness: 1.0, reflectance: 0.0, ..default() }
}

fn stage(
    mut commands: Commands,
    target: Res<Target>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    // A matte surface reflects 45% of it.
    commands.insert_resource(GlobalAmbientLight { brightness: 0.25 / 0.45 * WHITE, ..default() });
    commands.spawn((
        Camera3d::default(),
        Projection::from(PerspectiveProjection { fov: 50_f32.to_radians(), ..default() }),
        Transform::from_xyz(0.0, 28.0, 20.0).with_rotation(Quat::from_rotation_x(-55_f32.to_radians())),
        (Tonemapping::None, DebandDither::Disabled, target.component()),
    ));
    let floor = meshes.add(Plane3d::default().mesh().size(200.0, 200.0));
    commands.spawn((Mesh3d(floor), MeshMaterial3d(materials.add(matte(Color::srgb_u8(128, 128, 128))))));
}

fn sun(mut commands: Commands) {
    commands.insert_resource(DirectionalLightShadowMap { size: 1024 });
    commands.spawn((
        DirectionalLight { illuminance: 0.9 * PI * WHITE, shadow_maps_enabled: true, ..default() },
        Transform::from_rotation(Quat::from_euler(EulerRot::YXZ, -40_f32.to_radians(), -50_f32.to_radians(), 0.0)),
        CascadeShadowConfigBuilder {
            num_cascades: 3,
            first_cascade_far_bound: 13.0,
            maximum_distance: 100.0,
            ..default()
        }
        .build(),
    ));
}

fn cubes(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    let (mesh, material) = (meshes.add(Cuboid::default()), materials.add(matte(Color::srgb_u8(224, 96, 48))));
    commands.spawn_batch(grid(400, 250, vec2(40.0, 25.0)).map(move |at| {
        let transform = Transform::from_xyz(at.x, 1.0, at.y).with_scale(Vec3::splat(0.05));
        (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), transform, Drift)
    }));
}

fn characters(
    mut commands: Commands,
    server: Res<AssetServer>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut loading: ResMut<Loading>,
) {
    let (graph, run) = AnimationGraph::from_clip(server.load(GltfAssetLabel::Animation(1).from_asset("hero.glb")));
    let (graph, scene) = (graphs.add(graph), server.load(GltfAssetLabel::Scene(0).from_asset("hero.glb")));
    for (at, index) in grid(40, 25, vec2(40.0, 25.0)).zip(0_u16..) {
        let graph = graph.clone();
        loading.models += 1;
        commands.spawn((WorldAssetRoot(scene.clone()), Transform::from_xyz(at.x, 0.0, at.y))).observe(
            move |ready: On<WorldInstanceReady>,
                  mut commands: Commands,
                  children: Query<&Children>,
                  mut players: Query<&mut AnimationPlayer>,
                  mut loading: ResMut<Loading>| {
                loading.models -= 1;
                for child in children.iter_descendants(ready.entity) {
                    if let Ok(mut player) = players.get_mut(child) {
                        player.play(run).repeat().seek_to(f32::from(index) / 2000.0);
                        commands.entity(child).insert(AnimationGraphHandle(graph.clone()));
                    }
                }
            },
        );
    }
}

fn lights(mut commands: Commands) {
    commands.spawn_batch(grid(40, 25, vec2(40.0, 25.0)).map(|at| {
        (PointLight { intensity: 4000.0, range: 0.7, ..default() }, Transform::from_xyz(at.x, 0.3, at.y), Drift)
    }));
}
