use super::*;
use crate::support::assert_mentions;

const TINT: &str = "var<uniform> tint = vec3f(1.0, 0.0, 0.0);
var<uniform> shift = 0.0;
var mask: texture_2d<f32>;
fn vertex(vertex: Vertex) -> Vertex { var out = vertex; out.position.x += shift; return out; }
fn material(surface: Surface) -> Surface {
    var out = surface;
    out.color = vec4f(tint * sample(mask, surface.uv).rgb, surface.color.a);
    return out;
}";

#[test]
fn a_material_moves_vertices_and_takes_named_values_and_images() {
    let cube = |name: &str, y: i32, params: &str| {
        object(
            name,
            &[&format!("Transform.position = [0, {y}, 0]"), "Mesh = {}", "Material.shader = 'it.wgsl'", params],
        )
    };
    let scene = [
        space(),
        cube("plain", 2, ""),
        cube("moved", 0, "ShaderParams.values = { shift = 3, tint = '#00ff00' }"),
        cube("masked", -2, "ShaderParams = { values.tint = [0, 1, 1], images.mask = 'white.png' }"),
    ];
    let mut stage = Stage::new("", &scene, &[("it.wgsl", TINT)]);
    stage.save("white.png", png(1, &[[255, 0, 255, 255]]));
    stage.expect_colors(&[((0, 20), RED), ((0, 0), BLACK), ((30, 0), GREEN), ((0, -20), BLUE)]);
    stage.assert_no_problems();

    stage.set("moved", "ShaderParams.values", serde_json::json!({ "shfit": 3 }));
    stage.step(200);
    assert_mentions(&format!("{:?}", stage.all_problems()), &["shfit", "shift", "moved"]);
}

#[test]
fn sprites_shapes_and_text_have_materials_and_blend_modes() {
    let at = |x: i32, z: i32, keys: &[&str]| {
        object("it", &[&[format!("Transform.position = [{x}, 0, {z}]").as_str()], keys].concat())
    };
    let (shaded, yellow) = ("Material.shader = 'it.wgsl'", "Rectangle = { size = [20, 20], color = '#ffff00' }");
    let cyan = "Rectangle = { size = [20, 20], color = '#00ffff' }";
    let scene = [
        flat(),
        at(-80, 0, &["Sprite = { path = 'white.png', size = [20, 20] }", shaded]),
        at(-40, 0, &["Text = { text = '\u{2588}', size = 40 }", shaded, "ShaderParams.values.tint = [0, 0, 1]"]),
        at(0, 0, &[yellow]),
        at(0, 1, &[cyan, "Material.blend = 'add'"]),
        at(40, 0, &[yellow]),
        at(40, 1, &[cyan, "Material.blend = 'multiply'"]),
    ];
    let mut stage = Stage::new("", &scene, &[("it.wgsl", TINT)]);
    stage.expect_colors(&[((-80, 0), RED), ((-40, 0), BLUE), ((0, 0), WHITE), ((40, 0), GREEN)]);
    stage.assert_no_problems();
}

#[test]
fn meshes_have_blend_modes() {
    let cube = |x: i32, z: i32, color: &str, blend: &str| {
        let keys = [
            format!("Transform.position = [{x}, 0, {z}]"),
            format!("Mesh.color = '{color}'"),
            format!("Material.blend = '{blend}'"),
        ];
        object("it", &keys.each_ref().map(String::as_str))
    };
    let scene = [
        space(),
        cube(0, 0, "#ffff00", "auto"),
        cube(0, 2, "#00ffff", "add"),
        cube(3, 0, "#ffff00", "auto"),
        cube(3, 2, "#00ffff", "multiply"),
    ];
    Stage::new("", &scene, &[]).expect_colors(&[((0, 0), WHITE), ((30, 0), GREEN)]);
}
