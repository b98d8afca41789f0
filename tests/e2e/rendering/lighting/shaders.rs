//! Materials in WGSL.

use super::*;
use crate::rendering::models::builder::Gltf;
use crate::support::{assert_mentions, png};

const FILE: &str = "it.wgsl";
const MATERIAL: &str = "Material.shader = 'it.wgsl'";

/// `body` is on line 3.
fn shader(body: &str) -> String {
    format!("fn material(surface: Surface) -> Surface {{\n    var out = surface;\n    {body}\n    return out;\n}}\n")
}

fn cube(name: &str, x: f32, keys: &str) -> String {
    placed(name, [x, 0.0, 0.0], &["Mesh = {}", MATERIAL, keys])
}

#[test]
fn a_shader_colors_shapes_and_models_by_their_own_params_in_one_call_each() {
    let model =
        placed("model", [2.0, 0.0, 0.0], &["Model.path = 'it.glb'", MATERIAL, "Material.params = [0, 0, 1, 1]"]);
    let objects =
        [cube("a", -3.0, "Material.params = [1, 0, 0, 1]"), cube("b", -1.0, "Material.params = [0, 1, 0, 1]"), model];
    let source = shader("out.color = surface.params; out.metallic = 0.0;");
    let mut set = Set::new(EVEN_LIGHT, &objects, &[(FILE, source.as_bytes()), ("it.glb", &Gltf::square().glb())]);
    set.expect_colors(&[(-3.0, RED), (-1.0, GREEN), (2.0, BLUE)]);
    assert_eq!(set.count("draw_calls"), 2);
    set.set("a", "Material.params", [1, 1, 1, 1]);
    set.set("light", "AmbientLight.intensity", 0.5);
    set.expect_colors(&[(-3.0, [188; 3])]);
}

#[test]
fn a_shader_sees_the_layers_time_its_place_and_its_image_and_follows_its_file() {
    let files = [
        (FILE, shader("out.color = vec4f(surface.time, 0.0, 0.0, 1.0);").into_bytes()),
        ("it.png", png(1, &[[0, 0, 255, 255]])),
    ];
    let files = files.each_ref().map(|(path, bytes)| (*path, &bytes[..]));
    let mut set = Set::new(EVEN_LIGHT, &[cube("it", 2.0, "Material.image = 'it.png'")], &files);
    set.step(5);
    set.expect_colors(&[(2.0, [188, 0, 0])]);
    for (body, left, right) in [
        ("", WHITE, WHITE),
        ("out.color = image(surface.uv);", BLUE, BLUE),
        ("out.color = vec4f(step(vec3f(2.0, 9.0, 0.4), surface.position), 1.0);", BLUE, MAGENTA),
        ("out.color = vec4f(step(0.0, surface.local_position.x), step(surface.uv.x, 0.5), 0.0, 1.0);", GREEN, RED),
        ("out.color = vec4f(0.0); out.emission = surface.normal * surface.to_eye;", BLUE, BLUE),
    ] {
        set.save(FILE, shader(body));
        set.expect_colors(&[(1.7, left), (2.3, right)]);
    }
    set.assert_no_problems();
    assert_eq!(set.count("gpu_resources"), 2, "the earlier versions are gone");
}

#[test]
fn a_shader_may_use_any_names() {
    let own = "// fn color { is no declaration
        const color = 1.0; alias Rows = vec2f; var<private> uniforms: f32;
        struct Vertex { color: f32, shade: Rows }
        fn saturate(x: f32) -> f32 { return x; }
        fn shade() -> Vertex { uniforms = color; return Vertex(saturate(uniforms), Rows()); }\n";
    let source = own.to_owned() + &shader("out.color = vec4f(shade().shade, shade().color, color);");
    let mut set = Set::new(EVEN_LIGHT, &[cube("it", 0.0, "")], &[(FILE, source.as_bytes())]);
    set.expect_colors(&[(0.0, BLUE)]);
}

#[test]
fn discarding_and_transparency_show_in_the_shadow_too() {
    let caster = placed("it", [-2.0, 0.0, 3.0], &["Mesh = {}", MATERIAL, "Transform.scale = [2, 2, 0.01]"]);
    let source = shader("if surface.local_position.x < 0.0 { discard; } out.color = vec4f(1.0, 0.0, 0.0, 0.5);");
    let mut set = Set::new(SLANTING_SUN, &[wall("#ffffff"), caster], &[(FILE, source.as_bytes())]);
    set.expect_colors(&[(-2.5, WHITE), (-1.5, RED), (0.5, WHITE), (1.5, BLACK)]);
    set.save(FILE, format!("const TRANSPARENT = true;\n{source}"));
    set.expect_colors(&[(-2.5, WHITE), (-1.5, [255, 188, 188]), (0.5, WHITE), (1.5, [188; 3])]);
}

#[test]
fn an_error_keeps_the_last_good_shader_and_without_one_shows_magenta() {
    let mut set = Set::new(NO_LIGHT, &[cube("it", 0.0, "")], &[(FILE, b"")]);
    set.expect_colors(&[(0.0, MAGENTA)]);
    assert_mentions(&set.problem("asset-error").message, &["it.wgsl", "fn material(surface: Surface)"]);
    set.save(FILE, shader("out.emission.g = 1.0;"));
    set.expect_colors(&[(0.0, GREEN)]);
    set.save(FILE, shader("out.emission.r = 1.0"));
    set.expect_colors(&[(0.0, GREEN)]);
    assert_eq!(set.problems("asset-error").len(), 2);
}

#[test]
fn each_error_names_its_line_without_a_screenshot_being_taken() {
    let mut set = Set::new(NO_LIGHT, &[cube("it", 0.0, "")], &[(FILE, shader("").as_bytes())]);
    let needs = "fn material(surface: Surface) -> Surface";
    let cases = [
        (shader("out.colour = vec4f(1.0);"), ["assets/it.wgsl:3:", "colour"]),
        (shader("out.color = nothing;").replace('\n', "\r\n"), ["assets/it.wgsl:3:", "nothing"]),
        (shader("out.roughness = 1.0 * vec2f(surface.time);"), ["assets/it.wgsl:3:", "type"]),
        (shader("") + "@group(0) @binding(9) var<uniform> mine: vec4f;", ["assets/it.wgsl:6:", "no bindings"]),
        (shader("") + "fn image() {}", ["assets/it.wgsl:6:", "image"]),
        (shader("workgroupBarrier();"), ["assets/it.wgsl", "stage"]),
        ("fn material(uv: vec2f) -> vec4f { return vec4f(1.0); }".to_owned(), ["assets/it.wgsl", needs]),
        (shader(&format!("out.time = {}1.0;", "(".repeat(1000))), ["assets/it.wgsl", "recursion"]),
        (shader(&format!("out.time = {}1.0;", "out.time+".repeat(20_000))), ["assets/it.wgsl", "2000 characters"]),
    ];
    for (index, (source, words)) in cases.into_iter().enumerate() {
        set.save(FILE, source);
        let problems = set.problems("asset-error");
        assert_eq!(problems.len(), index + 1, "{words:?}");
        assert_mentions(&problems[index].message, &words);
    }
    assert_eq!(set.stats()["draw_calls"], 0);
}

#[test]
fn the_scene_and_the_shader_in_the_manual_work() {
    let page = std::fs::read_to_string(crate::support::workspace().join("docs/drawing.md")).unwrap();
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let striped = cube("striped", 0.0, "Material.params = [0, 9, 0, 0]\nTransform.scale = [3, 3, 3]\n");
    let mut set = Set::of(&(block("toml").to_owned() + &striped), &[(FILE, block("wgsl").as_bytes())]);
    assert!(set.screenshot().find(|[r, g, _]| g > r.saturating_add(60)).len() > 100);
    set.assert_no_problems();
}

#[test]
fn a_shader_at_the_limits_is_drawn() {
    let (branches, sum) = ("if t > 1.0 {} else ".repeat(200), "+t".repeat(990));
    let source = shader(&format!("let t = surface.time; {branches} {{ out.color.r = t{sum}; out.color.g = t; }}"));
    let mut set = Set::new(EVEN_LIGHT, &[cube("it", 0.0, "")], &[(FILE, shader("").as_bytes())]);
    set.save(FILE, source);
    set.assert_no_problems();
    set.expect_colors(&[(0.0, BLUE)]);
}
