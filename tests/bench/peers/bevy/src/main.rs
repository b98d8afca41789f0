//! Bevy's side of `scripts/bench-bevy`: `bevy-peer CASE FRAMES`, run in a game's folder.
//!
//! `cases/bevy.rs` describes the protocol, and `plugins/stress` is Kumiki's side of each scene.

mod scenes;

use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::render::{Render, RenderApp, RenderPlugin, RenderSystems};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
#[cfg(feature = "bevy_dylib")]
use bevy_dylib as _;

const WARM_UP: u32 = 4;

#[derive(Resource)]
struct Target(Handle<Image>);

/// What has to load before the first picture counts.
#[derive(Resource, Default)]
struct Loading {
    assets: Vec<UntypedHandle>,
    models: u32,
}

/// How many frames have run since everything was loaded.
#[derive(Resource, ExtractResource, Clone, Copy, Default)]
#[extract_app(RenderApp)]
struct Frame(u32);

#[derive(Resource, Clone, Copy)]
struct LastFrame(u32);

fn main() -> AppExit {
    let arguments: Vec<String> = std::env::args().collect();
    let (case, frames) = (arguments[1].as_str(), arguments[2].parse::<u32>().expect("a number of frames"));
    let assets = std::env::current_dir().expect("a folder").join("assets");
    let plugins = DefaultPlugins
        .set(AssetPlugin { file_path: assets.display().to_string(), ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
    // One build serves every case, so each leaves out the plugins that it would not have been built with.
    let plugins = match case {
        "sprites" | "tilemap" | "labels" => plugins
            .disable::<bevy::pbr::PbrPlugin>()
            .disable::<bevy::light::LightPlugin>()
            .disable::<bevy::gltf::GltfPlugin>()
            .disable::<bevy::animation::AnimationPlugin>(),
        _ => plugins
            .disable::<bevy::sprite::SpritePlugin>()
            .disable::<bevy::sprite_render::SpriteRenderPlugin>()
            .disable::<bevy::text::TextPlugin>(),
    };
    let mut app = App::new();
    app.add_plugins((
        plugins,
        ScheduleRunnerPlugin::default(),
        ExtractResourcePlugin::<Frame>::default(),
        Marks(LastFrame(1 + WARM_UP + frames)),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
    .insert_resource(ClearColor(Color::BLACK))
    .init_resource::<Loading>()
    .init_resource::<Frame>()
    .add_systems(PreStartup, make_target)
    .add_systems(PreUpdate, count_frames);
    scenes::add(&mut app, case);
    app.run()
}

struct Marks(LastFrame);

impl Plugin for Marks {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.0)
            .sub_app_mut(RenderApp)
            .insert_resource(self.0)
            .add_systems(Render, finish_frame.in_set(RenderSystems::Cleanup));
    }

    fn finish(&self, _: &mut App) {
        mark();
    }
}

fn mark() {
    println!();
    std::io::stdin().read_line(&mut String::new()).expect("the benchmark answers");
}

fn make_target(mut commands: Commands, mut images: ResMut<Assets<Image>>) {
    commands.insert_resource(Target(images.add(Image::new_target_texture(
        1280,
        720,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ))));
}

impl Target {
    fn component(&self) -> RenderTarget {
        RenderTarget::Image(self.0.clone().into())
    }
}

fn count_frames(
    mut commands: Commands,
    (server, loading, target, last): (Res<AssetServer>, Res<Loading>, Res<Target>, Res<LastFrame>),
    mut frame: ResMut<Frame>,
) {
    if frame.0 > 0 || (loading.models == 0 && loading.assets.iter().all(|it| server.is_loaded_with_dependencies(it))) {
        frame.0 += 1;
    }
    if frame.0 == last.0 + 1 {
        let exit = |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
        commands.spawn(Screenshot::image(target.0.clone())).observe(save_to_disk("bevy.png")).observe(exit);
    }
}

fn finish_frame(device: Res<RenderDevice>, frame: Res<Frame>, last: Res<LastFrame>) {
    device.poll(PollType::wait_indefinitely()).expect("the device works");
    // The first frame is blank, since it only uploads what has loaded.
    if [2, 1 + WARM_UP, last.0].contains(&frame.0) {
        mark();
    }
}
