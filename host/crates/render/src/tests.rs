//! Tests that render on a real device. Without a GPU, install `mesa-vulkan-drivers`.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use glam::{Mat4, Quat, Vec3, vec3};
use kumiki_importers::Image;
use kumiki_importers::shader::{Shader, ShaderKind};
use kumiki_world::{Lens, View};

use crate::plan::LARGE_BATCHES_LIMIT;
use crate::*;

/// The width and height of a rendered frame. The usual camera sees 8 units, so a unit is 8 pixels.
const SIDE: u32 = 64;
const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
const WHITE: [f32; 4] = [1.0; 4];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn renderer() -> MutexGuard<'static, Renderer> {
    static SHARED: LazyLock<Mutex<Renderer>> = LazyLock::new(|| Mutex::new(Renderer::offscreen().unwrap()));
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn draw_counting(layers: impl Into<Vec<LayerList>>) -> (RenderedFrame, u32) {
    let mut renderer = renderer();
    (
        renderer.render(&DrawList { layers: layers.into(), ..DrawList::default() }, SIDE, SIDE).unwrap(),
        renderer.draw_calls(),
    )
}

fn draw(layers: impl Into<Vec<LayerList>>) -> RenderedFrame {
    draw_counting(layers).0
}

fn transformed(matrix: Mat4, color: [f32; 4]) -> Instance {
    Instance { rows: [0, 1, 2].map(|row| matrix.row(row).to_array()), color }
}

fn sized(position: Vec3, scale: Vec3, color: [f32; 4]) -> Instance {
    transformed(Mat4::from_translation(position) * Mat4::from_scale(scale), color)
}

fn cube(x: f32, z: f32, color: [f32; 4]) -> (BuiltinShape, Instance) {
    (BuiltinShape::Cube, sized(vec3(x, 0.0, z), Vec3::splat(2.0), color))
}

fn with_alpha([r, g, b, _]: [f32; 4], alpha: f32) -> [f32; 4] {
    [r, g, b, alpha]
}

/// Unlit on black, seen along −Z.
fn layer(things: impl IntoIterator<Item = (BuiltinShape, Instance)>) -> LayerList {
    let view = View { lens: Lens::Orthographic { height: 8.0 }, near: -20.0, far: 20.0, ..View::default() };
    LayerList {
        background: BLACK,
        view,
        ambient: Vec3::ONE,
        shape_batches: vec![batch(things)],
        ..LayerList::default()
    }
}

fn batch(things: impl IntoIterator<Item = (BuiltinShape, Instance)>) -> Arc<ShapeBatch> {
    let (mut batch, things) = (ShapeBatch::default(), Vec::from_iter(things));
    things.iter().for_each(|(shape, instance)| batch.push(*shape, instance.color));
    batch.update_transforms(|first, some| {
        some.iter_mut().zip(&things[first..]).for_each(|(it, thing)| it.rows = thing.1.rows)
    });
    Arc::new(batch)
}

/// Cubes that are outside every camera's view.
fn filler(count: usize) -> impl Iterator<Item = (BuiltinShape, Instance)> {
    std::iter::repeat_n(cube(1000.0, 0.0, BLUE), count)
}

fn sunlit(layer: LayerList, direction: Vec3, shadows: bool) -> LayerList {
    let sun = Some(ExtractedSun { direction: direction.normalize(), color: Vec3::ONE, shadows });
    LayerList { sun, ambient: Vec3::ZERO, ..layer }
}

fn perspective(distance: f32) -> View {
    let lens = Lens::Perspective { vertical_radians: 2.0 * (4.0 / distance).atan() };
    View { position: Vec3::Z * distance, lens, near: 0.1, far: 1000.0, ..View::default() }
}

/// A white wall at Z = 0, lit by the sun from the left at 45 degrees.
fn wall_behind(casters: impl IntoIterator<Item = (BuiltinShape, Instance)>) -> LayerList {
    let wall = transformed(Mat4::from_rotation_x(FRAC_PI_2) * Mat4::from_scale(Vec3::splat(500.0)), WHITE);
    sunlit(layer(casters.into_iter().chain([(BuiltinShape::Plane, wall)])), vec3(1.0, 0.0, -1.0), true)
}
const LIT_WALL: f32 = std::f32::consts::FRAC_1_SQRT_2;

fn pixel_at(frame: &RenderedFrame, x: f32, y: f32) -> [u8; 4] {
    frame.pixel((32.0 + x * 8.0) as u32, (32.0 - y * 8.0) as u32)
}

fn linear(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[track_caller]
fn assert_color(frame: &RenderedFrame, x: f32, y: f32, expected: &[f32]) {
    let pixel = pixel_at(frame, x, y);
    let found = pixel.map(linear);
    assert!((0..3).all(|i| (found[i] - expected[i]).abs() < 0.02), "({x}, {y}) is {found:?}, not {expected:?}");
    assert_eq!(pixel[3], 255);
}

#[test]
fn unlit_surfaces_and_backgrounds_show_exactly_their_srgb_color() {
    let bytes = [[0, 1, 2], [10, 64, 128], [200, 254, 255], [231, 76, 60]];
    let color = |[r, g, b]: [u8; 3]| [linear(r), linear(g), linear(b), 1.0];
    let cubes = bytes.iter().enumerate().map(|(i, &bytes)| cube(i as f32 * 2.0 - 3.0, 0.0, color(bytes)));
    let frame = draw([LayerList { background: color([17, 99, 180]), ..layer(cubes) }]);
    for (i, [r, g, b]) in bytes.into_iter().enumerate() {
        assert_eq!(pixel_at(&frame, i as f32 * 2.0 - 3.0, 0.0), [r, g, b, 255]);
    }
    assert_eq!(frame.pixel(0, 0), [17, 99, 180, 255]);
    assert_eq!(draw([]).pixel(5, 5), [31, 37, 48, 255]);
}

#[test]
fn builtin_shapes_have_their_stated_sizes() {
    for (shape, area) in
        [(BuiltinShape::Cube, 1.0), (BuiltinShape::Sphere, FRAC_PI_4), (BuiltinShape::Capsule, 1.0 + FRAC_PI_4)]
    {
        let frame = draw([layer([(shape, sized(Vec3::ZERO, Vec3::splat(3.0), RED))])]);
        let covered: f32 = frame.pixels.iter().map(|pixel| linear(pixel[0])).sum();
        assert!((covered / (24.0 * 24.0) - area).abs() < 0.02, "{shape:?} covers {covered} pixels");
    }
    for turn in [FRAC_PI_2, -FRAC_PI_2] {
        let plane = layer([(BuiltinShape::Plane, transformed(Mat4::from_rotation_x(turn), RED))]);
        assert_color(&draw([sunlit(plane, Vec3::NEG_Z, true)]), 0.0, 0.0, &RED);
    }
}

#[test]
fn only_perspective_shrinks_what_is_far() {
    let far_cube = || layer([(BuiltinShape::Cube, sized(vec3(2.0, 2.0, -10.0), vec3(2.0, 2.0, 0.1), RED))]);
    let orthographic = draw([far_cube()]);
    assert_color(&orthographic, 2.5, 2.5, &RED);
    assert_color(&orthographic, 0.75, 0.75, &BLACK);
    for far in [1000.0, f32::INFINITY] {
        let deep = draw([LayerList { view: View { far, ..perspective(10.0) }, ..far_cube() }]);
        assert_color(&deep, 2.5, 2.5, &BLACK);
        assert_color(&deep, 0.75, 0.75, &RED);
    }
    let clipped = draw([LayerList { view: View { far: 19.0, ..perspective(10.0) }, ..far_cube() }]);
    assert_color(&clipped, 0.75, 0.75, &BLACK);
}

#[test]
fn the_nearer_wins_and_at_equal_depth_the_later() {
    let frame = draw([layer([cube(-2.0, 1.0, RED), cube(-2.0, 0.0, BLUE), cube(2.0, 0.0, RED), cube(2.0, 0.0, BLUE)])]);
    assert_color(&frame, -2.0, 0.0, &RED);
    assert_color(&frame, 2.0, 0.0, &BLUE);
}

#[test]
fn transparent_instances_blend_back_to_front_across_shapes() {
    let (frame, draw_calls) = draw_counting([layer([
        cube(0.0, 6.0, with_alpha(RED, 0.5)),
        cube(0.0, -6.0, with_alpha(RED, 0.5)),
        cube(0.0, 0.0, with_alpha(BLUE, 0.5)),
        (BuiltinShape::Sphere, cube(0.0, 3.0, with_alpha(GREEN, 0.5)).1),
        cube(0.0, -1.0, with_alpha(BLACK, 0.5)),
        cube(0.0, -4.0, BLACK),
    ])]);
    assert_color(&frame, 0.0, 0.0, &[0.5, 0.25, 0.125]);
    assert_eq!(draw_calls, 4);
}

#[test]
fn transparent_instances_at_one_depth_keep_their_order_and_hide_nothing() {
    let inner = (BuiltinShape::Sphere, sized(Vec3::ZERO, Vec3::ONE, with_alpha(GREEN, 0.5)));
    assert_color(&draw([layer([cube(0.0, 0.0, with_alpha(RED, 0.5)), inner])]), 0.0, 0.0, &[0.25, 0.5, 0.0]);
}

#[test]
fn layers_have_their_own_depth_and_blend_their_background() {
    let world = layer([cube(-2.0, 10.0, RED), cube(2.0, 10.0, RED)]);
    let menu = LayerList { background: with_alpha(BLUE, 0.5), ..layer([cube(2.0, -10.0, GREEN)]) };
    let frame = draw([world, menu]);
    assert_color(&frame, -2.0, 0.0, &[0.5, 0.0, 0.5]);
    assert_color(&frame, 2.0, 0.0, &GREEN);
    assert_color(&draw([layer([cube(0.0, 0.0, RED)]), layer([])]), 0.0, 0.0, &BLACK);
}

#[test]
fn mirrored_instances_show_their_outside() {
    let turned = |shape, scale| {
        let instance = transformed(Mat4::from_rotation_y(0.5) * Mat4::from_scale(scale * 3.0), WHITE);
        draw([sunlit(layer([(shape, instance)]), vec3(1.0, -1.0, -2.0), false)])
    };
    for shape in [BuiltinShape::Cube, BuiltinShape::Capsule] {
        let plain = turned(shape, Vec3::ONE);
        for mirror in [vec3(-1.0, 1.0, 1.0), vec3(1.0, -1.0, 1.0), Vec3::NEG_ONE] {
            for x in [-1.2, 0.0, 1.0] {
                assert_color(&turned(shape, mirror), x, 0.0, &pixel_at(&plain, x, 0.0).map(linear));
            }
        }
    }
}

#[test]
fn normals_follow_a_stretched_surface() {
    // Stretching gives the faces of this diamond the slope 1 in 3.
    let diamond = transformed(Mat4::from_scale(vec3(3.0, 2.0, 1.0)) * Mat4::from_rotation_y(FRAC_PI_4), WHITE);
    let frame = draw([sunlit(layer([(BuiltinShape::Cube, diamond)]), Vec3::NEG_Z, false)]);
    assert_color(&frame, 1.0, 0.0, &[3.0 / 10.0_f32.sqrt(); 3]);
}

#[test]
fn edges_are_multisampled() {
    assert_color(&draw([layer([cube(1.0 / 16.0, 0.0, RED)])]), 1.0, 0.0, &[0.5, 0.0, 0.0]);
}

#[test]
fn shadows_touch_their_casters_and_leave_the_rest_clean() {
    let distant = View { position: Vec3::Z * 500.0, near: -1000.0, far: 1000.0, ..layer([]).view };
    for view in [layer([]).view, distant, perspective(8.0), perspective(25.0), perspective(60.0)] {
        let frame = draw([LayerList { view, ..wall_behind([cube(-1.0, 1.0, WHITE)]) }]);
        for x in [0.1, 1.0, 1.5] {
            assert_color(&frame, x, 0.0, &BLACK);
        }
        for step in 0..SIDE {
            assert_color(&frame, step as f32 / 8.0 - 4.0, 2.0, &[LIT_WALL; 3]);
        }
        assert_color(&frame, 2.5, 0.0, &[LIT_WALL; 3]);
    }
    let shadowless = sunlit(wall_behind([cube(-1.0, 1.0, WHITE)]), vec3(1.0, 0.0, -1.0), false);
    assert_color(&draw([shadowless]), 1.0, 0.0, &[LIT_WALL; 3]);
}

#[test]
fn casters_far_outside_the_view_cast_as_much_as_they_are_opaque() {
    for alpha in [1.0, 0.5, 0.0] {
        let caster = cube(-300.0, 300.0, with_alpha(WHITE, alpha));
        let frame = draw([LayerList { view: perspective(10.0), ..wall_behind([caster]) }]);
        assert_color(&frame, 0.0, 0.0, &[LIT_WALL * (1.0 - alpha); 3]);
    }
}

#[test]
fn shadows_hold_still_while_the_camera_slides() {
    let slid_by = |pixels: u32| {
        let caster = (BuiltinShape::Sphere, sized(vec3(-30.0, 0.0, 30.0), Vec3::splat(3.0), WHITE));
        let view = View { position: vec3(pixels as f32 / 8.0, 0.0, 8.0), ..perspective(8.0) };
        let frame = draw([LayerList { view, ..wall_behind([caster]) }]);
        (0..SIDE * 50).map(|index| frame.pixel(10 + index % 50 - pixels, index / 50)[0]).collect::<Vec<u8>>()
    };
    let still = slid_by(0);
    assert!(still.iter().any(|value| (40..180).contains(value)), "the shadow has a soft edge");
    for pixels in [1, 3] {
        assert!(slid_by(pixels).iter().zip(&still).all(|(a, b)| a.abs_diff(*b) <= 3));
    }
}

#[test]
fn ten_thousand_cubes_take_a_handful_of_draw_calls() {
    let place = |i: u32| vec3((i % 100) as f32 - 49.5, (i / 100) as f32 - 49.5, 0.0) * 0.08;
    let cubes = layer((0..10_000).map(|i| (BuiltinShape::Cube, sized(place(i), Vec3::splat(0.09), RED))));
    let (frame, draw_calls) =
        draw_counting([LayerList { view: perspective(10.0), ..sunlit(cubes, Vec3::NEG_Z, true) }]);
    assert!((2..=4).contains(&draw_calls), "{draw_calls} draw calls");
    assert_color(&frame, -3.8, -3.8, &RED);
    assert_color(&frame, 3.8, 3.8, &RED);
}

#[test]
fn shapes_past_the_limit_are_left_out_and_leave_room_for_small_batches() {
    let large = batch(filler(LARGE_BATCHES_LIMIT - 1).chain([cube(-3.0, 0.0, RED), cube(0.0, 0.0, RED)]));
    let list = LayerList { shape_batches: vec![large, batch([cube(3.0, 0.0, GREEN)])], ..layer([]) };
    let frame =
        Renderer::offscreen().unwrap().render(&DrawList { layers: vec![list], ..DrawList::default() }, SIDE, SIDE);
    for (x, color) in [(-3.0, RED), (0.0, BLACK), (3.0, GREEN)] {
        assert_color(frame.as_ref().unwrap(), x, 0.0, &color);
    }
}

#[test]
fn a_large_batch_is_uploaded_again_when_it_changes_or_moves() {
    let mut renderer = Renderer::offscreen().unwrap();
    let mut expect = |shape_batches: &[&Arc<ShapeBatch>], eye: f32, colors: [[f32; 4]; 2]| {
        let view = View { position: Vec3::X * eye, ..layer([]).view };
        let layers =
            vec![LayerList { shape_batches: shape_batches.iter().copied().cloned().collect(), view, ..layer([]) }];
        let frame = renderer.render(&DrawList { layers, ..DrawList::default() }, SIDE, SIDE).unwrap();
        assert_color(&frame, -2.0, 0.0, &colors[0]);
        assert_color(&frame, 2.0, 0.0, &colors[1]);
    };
    let mut left = batch(filler(2000).chain([cube(-2.0, 0.0, RED)]));
    let right = batch(filler(2000).chain([cube(2.0, 0.0, GREEN)]));
    expect(&[&left], 0.0, [RED, BLACK]);
    expect(&[&left], -4.0, [BLACK, RED]);
    expect(&[&left, &right], 0.0, [RED, GREEN]);
    expect(&[&right], 0.0, [BLACK, GREEN]);
    expect(&[&left, &right], 0.0, [RED, GREEN]);
    Arc::make_mut(&mut left).set(2000, BuiltinShape::Sphere, WHITE);
    Arc::make_mut(&mut left).update_transforms(|_, _| {});
    expect(&[&left, &right], 0.0, [WHITE, GREEN]);
}

#[test]
fn a_batch_shows_what_its_instances_show_one_by_one() {
    let scatter = |index: u32, step: f32| (index as f32 * step).fract() - 0.5;
    let thing = |index: u32| {
        let place = vec3(scatter(index, 0.618_034) * 30.0, index as f32 / 20.0 - 15.0, scatter(index, 0.414_214) * 4.0);
        let place = if index % 200 == 100 { place * 1e30 } else { place };
        let turn = Quat::from_rotation_z(index as f32);
        let matrix = Mat4::from_scale_rotation_translation(vec3(0.2, 1.5, 0.2), turn, place);
        let color = with_alpha([RED, GREEN][index as usize % 2], if index % 90 == 7 { 0.5 } else { 1.0 });
        (
            if index < 300 { BuiltinShape::Cube } else { BuiltinShape::ALL[index as usize % 3] },
            transformed(matrix, color),
        )
    };
    for view in [layer([]).view, perspective(10.0), View { far: 10.0, ..perspective(10.0) }] {
        let lit =
            |shape_batches| draw([sunlit(LayerList { shape_batches, view, ..layer([]) }, vec3(1.0, 0.0, -1.0), true)]);
        let frame = lit(vec![batch((0..601).map(thing))]);
        assert_eq!(frame, lit((0..601).map(|index| batch([thing(index)])).collect()));
        assert!(frame.pixels.iter().filter(|pixel| pixel[0] > 50).count() > 100);
    }
}

#[test]
fn broken_instances_harm_nothing_else() {
    let broken = [
        cube(f32::NAN, 0.0, RED),
        cube(0.0, f32::INFINITY, RED),
        cube(0.0, f32::NAN, with_alpha(RED, 0.5)),
        cube(0.0, 3.0, [f32::NAN; 4]),
        cube(0.0, 3.0, with_alpha(RED, 0.0)),
        (BuiltinShape::Sphere, sized(Vec3::Z, Vec3::ZERO, RED)),
        (BuiltinShape::Cube, sized(Vec3::Z, Vec3::X, RED)),
    ];
    let sound = cube(-1.0, 1.0, GREEN);
    assert_eq!(draw([wall_behind(broken.into_iter().chain([sound]))]), draw([wall_behind([sound])]));

    let flattened = layer([(BuiltinShape::Sphere, sized(Vec3::ZERO, vec3(2.0, 2.0, 0.0), RED))]);
    assert_color(&draw([sunlit(flattened, Vec3::NEG_Z, true)]), 0.3, 0.3, &RED);
}

#[test]
fn a_broken_camera_shows_only_its_background() {
    let good = perspective(10.0);
    for view in [
        View { near: 20.0, far: 1.0, ..good },
        View { near: 0.0, ..good },
        View { far: f32::NAN, ..good },
        View { position: Vec3::NAN, ..good },
        View { rotation: Quat::from_xyzw(0.0, 0.0, 0.0, 0.0), ..good },
        View { lens: Lens::Orthographic { height: 0.0 }, ..good },
        View { lens: Lens::Perspective { vertical_radians: 4.0 }, ..good },
    ] {
        let broken = LayerList { view, background: with_alpha(BLUE, 0.5), ..wall_behind([]) };
        assert_color(&draw([layer([cube(0.0, 0.0, RED)]), broken]), 0.0, 0.0, &[0.5, 0.0, 0.5]);
    }
}

#[test]
fn impossible_sizes_are_refused() {
    for (width, height) in [(0, 1), (1, 0), (1, 1 << 20), (u32::MAX, u32::MAX), (16_000, 16_000)] {
        let outcome = renderer().render(&DrawList::default(), width, height);
        assert!(matches!(outcome, Err(RenderError::BadSize { .. })), "{width}x{height} gave {outcome:?}");
    }
}

#[test]
fn a_png_holds_the_pixels_of_a_frame_of_odd_size() {
    let frame = renderer()
        .render(&DrawList { layers: vec![layer([cube(0.0, 0.0, RED)])], ..DrawList::default() }, 37, 11)
        .unwrap();
    assert_eq!(frame.pixel(18, 5), [255, 0, 0, 255]);
    let mut reader = png::Decoder::new(std::io::Cursor::new(frame.to_png())).read_info().unwrap();
    let mut bytes = vec![0; 37 * 11 * 4];
    assert_eq!(reader.next_frame(&mut bytes).unwrap().width, 37);
    assert_eq!(bytes, frame.pixels.as_flattened());
}

#[test]
fn a_shader_that_the_device_rejects_shows_magenta_and_affects_nothing_else() {
    let valid = Shader::identity(ShaderKind::Material);
    let source = valid.source.replacen("return surface;", "workgroupBarrier(); return surface;", 1);
    let shader = Some(Arc::new(Shader { source, discards: true, ..Shader::clone(valid) }));
    for _ in 0..2 {
        let mesh = BatchMesh::Shape(BuiltinShape::Cube);
        let key = BatchKey {
            mesh,
            material: MaterialKey { shader: shader.clone(), ..MaterialKey::default() },
            has_material: false,
        };
        let items =
            vec![BatchItem { instance: cube(2.0, 1.0, GREEN).1, material_offset: 0, pose: PoseOffsets::default() }];
        let frame = draw([LayerList { mesh_batches: vec![MeshBatch { key, items }], ..wall_behind([]) }]);
        assert_color(&frame, 2.0, 0.0, &[1.0, 0.0, 1.0]);
        assert_color(&frame, -2.0, 0.0, &[LIT_WALL; 3]);
    }
}

#[test]
fn the_bars_around_a_virtual_resolution_are_black() {
    let tinted = || LayerList { background: with_alpha(BLUE, 0.5), ..layer([]) };
    let sky = LayerList { sky: Some([Vec3::Y; 3]), ..layer([]) };
    let wall = layer([(BuiltinShape::Cube, sized(Vec3::ZERO, vec3(99.0, 99.0, 1.0), RED))]);
    for layers in [vec![], vec![tinted()], vec![sky], vec![wall, tinted()]] {
        let mut list = DrawList { layers, ..DrawList::default() };
        let inside = renderer().render(&list, SIDE, SIDE).unwrap().pixel(5, 5);
        list.resolution = Some(kumiki_world::Resolution { size: glam::uvec2(2, 1), integer_scale: false });
        let frame = renderer().render(&list, SIDE, SIDE).unwrap();
        assert_eq!([15, 16, 47, 48].map(|y| frame.pixel(5, y)), [[0, 0, 0, 255], inside, inside, [0, 0, 0, 255]]);
    }
}

#[test]
fn device_errors_are_returned() {
    let mut renderer = Renderer::offscreen().unwrap();
    let list = DrawList { layers: vec![layer([cube(0.0, 0.0, RED)])], ..DrawList::default() };
    let _ =
        renderer.gpu().device.create_sampler(&wgpu::SamplerDescriptor { anisotropy_clamp: 0, ..Default::default() });
    assert!(matches!(renderer.render(&list, SIDE, SIDE), Err(RenderError::Failed(_))));
    assert_color(&renderer.render(&list, SIDE, SIDE).unwrap(), 0.0, 0.0, &RED);

    renderer.gpu().device.destroy();
    let outcome = renderer.render(&list, SIDE, SIDE);
    assert!(matches!(outcome, Err(RenderError::DeviceLost(_))), "{outcome:?}");
}

#[test]
fn a_sprite_whose_upload_may_have_failed_is_uploaded_again() {
    let (mut renderer, image) = (Renderer::offscreen().unwrap(), Arc::new(Image::placeholder()));
    let plane = draw2d::Plane { origin: Vec3::ZERO, x: Vec3::X, y: Vec3::Y, anchor: None };
    let kind = draw2d::ItemKind::Image {
        image: 0,
        corner: glam::UVec2::ZERO,
        size: image.size,
        nearest: true,
        repeats: glam::Vec2::ONE,
    };
    let items =
        vec![draw2d::Item { plane, material: None, clip: None, depth: 0.0, color: WHITE, kind, order: (0.0, 0, 0) }];
    let draw2d = draw2d::DrawList2d { items, images: vec![Arc::downgrade(&image)], ..Default::default() };
    let list = DrawList { layers: vec![LayerList { draw2d, ..layer([]) }], ..DrawList::default() };
    let _ =
        renderer.gpu().device.create_sampler(&wgpu::SamplerDescriptor { anisotropy_clamp: 0, ..Default::default() });
    assert!(matches!(renderer.render(&list, SIDE, SIDE), Err(RenderError::Failed(_))));
    assert_eq!(renderer.evict_unused(), 0);
    assert_color(&renderer.render(&list, SIDE, SIDE).unwrap(), -0.75, 0.75, &[1.0, 0.0, 1.0]);
    assert_eq!(renderer.evict_unused(), 1);
}
