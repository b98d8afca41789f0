use super::*;
use crate::support::{assert_mentions, bundled};

fn effect(body: &str) -> String {
    format!("fn effect(pixel: Pixel) -> vec4f {{\n    return {body};\n}}")
}

fn cube(keys: &[&str]) -> String {
    object("cube", &[&["Transform.scale = [2, 2, 2]", "Mesh.color = '#ff0000'"], keys].concat())
}

#[test]
fn effects_chain_at_other_sizes_and_spare_the_layers_above() {
    let scene = [
        space(),
        layer("hud", &["camera = '2d'"]),
        cube(&[]),
        object("first", &["PostEffect = { shader = 'first.wgsl', scale = 0.25 }"]),
        object("second", &["PostEffect = { shader = 'second.wgsl', params = [0.01, 0, 0, 0] }"]),
        object(
            "label",
            &["layer = 'hud'", "Transform.position = [60, 0, 0]", "Rectangle = { size = [9, 9], color = '#ff0000' }"],
        ),
    ];
    // The first gives more than white, which only a float picture passes on.
    let first = effect("vec4f(0.0, screen(pixel.uv).r * 2.0 * pixel.size.x, 0.0, 1.0)");
    let second = effect("vec4f(screen(pixel.uv).rg * pixel.params.x, original(pixel.uv).r, 1.0)");
    let mut stage = Stage::new("", &scene, &[("first.wgsl", &first), ("second.wgsl", &second)]);
    let chained = [((0, 0), [0, 255, 255]), ((-60, 0), BLACK), ((60, 0), RED)];
    stage.expect_colors(&chained);
    stage.assert_no_problems();

    stage.save("second.wgsl", effect("nothing"));
    assert_mentions(&stage.last_problem("asset-error"), &["second.wgsl:2", "nothing"]);
    stage.expect_colors(&chained);

    stage.save(
        "second.wgsl",
        effect("vec4f(f32(abs(depth(pixel.uv) - 9.0) < 0.01), f32(depth(pixel.uv) > 99.0), 0.0, 1.0)"),
    );
    for projection in ["orthographic", "perspective"] {
        stage.set("camera", "Camera.projection", projection);
        stage.expect_colors(&[((0, 0), RED), ((-60, 0), GREEN)]);
    }
}

fn with_post(background: &str, cube_keys: &[&str], component: &str) -> Stage {
    let scene = [space().replace("#000000", background), cube(cube_keys), object("post", &[component])];
    Stage::with("", vec![bundled("post").unwrap()], &scene, &[])
}

#[test]
fn bloom_spreads_only_what_is_brighter_than_white() {
    let mut stage =
        with_post("#000000", &["Material = { emission = '#ff0000', emission_intensity = 0 }"], "post.Bloom = {}");
    stage.expect_colors(&[((0, 0), RED), ((14, 0), BLACK)]);
    stage.set("cube", "Material.emission_intensity", 8);
    let image = stage.screenshot();
    assert!(image.at(114, 50)[0] > 60 && image.at(114, 50)[0] > image.at(120, 50)[0], "{:?}", image.at(114, 50));
    image.assert_shows(190, 50, BLACK);
    stage.assert_no_problems();
}

#[test]
fn a_vignette_survives_a_rewind_a_load_and_a_reload_and_goes_with_its_plugin() {
    let mut stage = with_post("#ffffff", &[], "post.Vignette = { intensity = 1, color = '#0000ff' }");
    let is_shaded = |stage: &mut Stage| {
        let image = stage.screenshot();
        image.assert_shows(100, 50, RED);
        image.at(0, 0)[0] < 60
    };
    stage.step(10);
    assert!(is_shaded(&mut stage));
    let save = stage.save_game();
    stage.set("post", "post.Vignette.intensity", 0);
    stage.step(2);
    assert!(!is_shaded(&mut stage));
    stage.ok("rewind 5");
    assert!(is_shaded(&mut stage));
    stage.load_game(&save);
    assert!(is_shaded(&mut stage));
    stage.game.install_rebuilt(bundled("post").unwrap(), 1);
    stage.rescan();
    assert!(is_shaded(&mut stage));
    stage.assert_no_problems();

    // A game's file overrides the one that the library carries.
    stage.save(
        "post/vignette.wgsl",
        "var<uniform> intensity = 0.0; var<uniform> start = 0.0; var<uniform> color = vec4f();".to_owned()
            + &effect("screen(pixel.uv).grba"),
    );
    stage.expect_colors(&[((0, 0), GREEN)]);
    stage.game.remove("post");
    stage.rescan();
    assert!(!is_shaded(&mut stage));
}

#[test]
fn color_grading_changes_nothing_by_default_and_applies_a_table() {
    let mut stage = with_post("#336699", &[], "post.ColorGrading = {}");
    stage.expect_colors(&[((0, 0), RED), ((50, 0), [0x33, 0x66, 0x99])]);
    // Two squares of two by two, which swap red and blue.
    let table: Vec<[u8; 4]> = (0..8).map(|at| [at / 2 % 2 * 255, at / 4 * 255, at % 2 * 255, 255]).collect();
    stage.set("post", "post.ColorGrading.lut", "table.png");
    stage.save("table.png", png(4, &table));
    stage.expect_colors(&[((0, 0), BLUE)]);
    stage.set("post", "post.ColorGrading.saturation", 0);
    stage.step(1);
    let [red, green, blue] = stage.screenshot().at(100, 50);
    assert!(red > 50 && red.abs_diff(green) < 3 && red.abs_diff(blue) < 3);
}

#[test]
fn an_outline_surrounds_an_object() {
    let mut stage = with_post("#ffffff", &[], "post.Outline = { width = 14, color = '#00ff00' }");
    stage.expect_colors(&[((0, 0), RED), ((11, 0), GREEN), ((0, -11), GREEN), ((20, 0), WHITE)]);
}

#[test]
fn ambient_occlusion_shades_a_wall_beside_a_block_and_leaves_open_surfaces_alone() {
    let wall = object("wall", &["Mesh = {}", "Transform = { position = [0, 0, -0.5], scale = [40, 40, 1] }"]);
    let scene = [space(), wall, cube(&[]), object("post", &["post.AmbientOcclusion.radius = 1.5"])];
    let mut stage = Stage::with("", vec![bundled("post").unwrap()], &scene, &[]);
    for projection in ["orthographic", "perspective"] {
        stage.set("camera", "Camera.projection", projection);
        stage.expect_colors(&[((0, 0), RED), ((60, 0), WHITE), ((-99, 49), WHITE)]);
        let beside = stage.screenshot().at(115, 50);
        assert!((100..235).contains(&beside[1]), "{projection}: {beside:?}");
    }
    stage.assert_no_problems();
}
