//! How models look. The camera shows −3 to 3 on both axes, at 20 pixels to a unit.

use serde_json::{Value, json};

use super::builder::{Gltf, U8, data_uri};
use super::{FILE, Studio};
use crate::support::{Image, Rgb, assert_mentions, png};

const SET: &str = "
[[layer]]
name = 'world'
background = '#000000'
[[object]]
name = 'eye'
Camera = { projection = 'orthographic', height = 6 }
Transform.position = [0, 0, 10]
[[object]]
name = 'sun'
Sun = { intensity = 0.7, shadows = false }
AmbientLight.intensity = 0.0
";

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

fn studio() -> Studio {
    Studio::new(&Gltf::square(), SET)
}

impl Studio {
    #[track_caller]
    fn show(&mut self, model: &Gltf) -> Image {
        self.save(FILE, model.glb());
        let image = self.screenshot();
        self.assert_no_problems();
        image
    }
}

fn at(image: &Image, x: f32, y: f32) -> Rgb {
    image.at((60.0 + 20.0 * x) as usize, (60.0 - 20.0 * y) as usize)
}

/// `r`, `g`, `b`, `m`agenta, `w`hite or gray, `.` for black, and `?` for any other.
fn letter(color: Rgb) -> char {
    let most = color.into_iter().max().unwrap();
    match color.map(|part| part > most / 2) {
        _ if most < 20 => '.',
        [true, false, false] => 'r',
        [false, true, false] => 'g',
        [false, false, true] => 'b',
        [true, false, true] => 'm',
        [true, true, true] => 'w',
        _ => '?',
    }
}

/// The square's top left, top right, bottom left and bottom right.
fn quarters(image: &Image) -> String {
    [(-0.6, 0.6), (0.6, 0.6), (-0.6, -0.6), (0.6, -0.6)].map(|(x, y)| letter(at(image, x, y))).iter().collect()
}

/// The middle of each unit along a row.
fn row(image: &Image, y: f32) -> String {
    [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5].map(|x| letter(at(image, x, y))).iter().collect()
}

fn unlit(pbr: Value) -> Value {
    json!({ "pbrMetallicRoughness": pbr, "extensions": { "KHR_materials_unlit": {} } })
}

fn textured(image: &[u8]) -> Gltf {
    Gltf::square().with_texture(image).with_material(unlit(json!({ "baseColorTexture": { "index": 0 } })))
}

fn matte() -> Gltf {
    Gltf::square().with_material(json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }))
}

#[test]
fn textures_follow_their_uv_set_their_transform_and_their_sampler() {
    let mut studio = studio();
    let model = textured(&png(2, &[RED, GREEN, BLUE, WHITE]));
    assert_eq!(quarters(&studio.show(&model)), "rgbw");
    let map = "materials/0/pbrMetallicRoughness/baseColorTexture";
    let moved = |how: Value| model.clone().with(&format!("{map}/extensions/KHR_texture_transform"), how);
    assert_eq!(quarters(&studio.show(&moved(json!({ "offset": [0.5, 0] })))), "grwb");
    assert_eq!(quarters(&studio.show(&moved(json!({ "scale": [1, 0.5] })))), "rgrg");
    assert_eq!(quarters(&studio.show(&moved(json!({ "rotation": std::f32::consts::FRAC_PI_2 })))), "brwg");
    assert_eq!(quarters(&studio.show(&moved(json!({ "offset": [1, 0] })).with("samplers/0/wrapS", 33071))), "ggww");
    assert_eq!(quarters(&studio.show(&moved(json!({ "offset": [0, 1] })).with("samplers/0/wrapT", 33648))), "bwrg");
    let second = model.clone().with_attribute("TEXCOORD_1", &[[0.25, 0.75]; 4]).with(&format!("{map}/texCoord"), 1);
    assert_eq!(quarters(&studio.show(&second)), "bbbb");
    let embedded = model.with("images/0", json!({ "uri": data_uri(&png(1, &[GREEN])) }));
    assert_eq!(quarters(&studio.show(&embedded)), "gggg");
}

#[test]
fn a_fine_texture_is_drawn_from_its_mipmaps() {
    let checker = |index: usize| if (index + index / 256).is_multiple_of(2) { WHITE } else { [0, 0, 0, 255] };
    let image = studio().show(&textured(&png(256, &(0..256 * 256).map(checker).collect::<Vec<_>>())));
    let grays: Vec<u8> = (45..75).map(|x| image.at(x, 55)[0]).collect();
    assert!(grays.iter().all(|gray| (150..220).contains(gray) && gray.abs_diff(grays[0]) <= 3), "{grays:?}");
}

#[test]
fn vertex_colors_the_material_and_the_tint_multiply() {
    let mut studio = studio();
    let mut model = Gltf::square().with_material(unlit(json!({ "baseColorFactor": [1, 0, 1, 1] })));
    assert_eq!(quarters(&studio.show(&model)), "mmmm");
    assert_eq!(quarters(&studio.show(&model.clone().with_attribute("COLOR_0", &[[1.0, 1.0, 0.0]; 4]))), "rrrr");
    let bytes = model.accessor(U8, &[[0_u8, 255, 255, 255]; 4]);
    model.primitive()["attributes"]["COLOR_0"] = bytes.into();
    assert_eq!(quarters(&studio.show(&model.with(&format!("accessors/{bytes}/normalized"), true))), "bbbb");
    studio.set("it", "Model.color", "#ff0000");
    assert_eq!(quarters(&studio.show(&matte())), "rrrr");
}

#[test]
fn alpha_is_ignored_cut_off_or_blended() {
    let mut studio = studio();
    let model = textured(&png(2, &[255, 160, 96, 0].map(|alpha| [255, 0, 0, alpha])));
    assert_eq!(quarters(&studio.show(&model)), "rrrr");
    let masked = model.clone().with("materials/0/alphaMode", "MASK");
    assert_eq!(quarters(&studio.show(&masked)), "rr..");
    assert_eq!(quarters(&studio.show(&masked.with("materials/0/alphaCutoff", 0.9))), "r...");
    let image = studio.show(&model.with("materials/0/alphaMode", "BLEND"));
    assert_eq!(quarters(&image), "rrr.");
    assert!(
        at(&image, -0.5, 0.5)[0] > at(&image, 0.5, 0.5)[0] + 15
            && at(&image, 0.5, 0.5)[0] > at(&image, -0.5, -0.5)[0] + 15
    );
}

#[test]
fn only_a_double_sided_back_is_drawn_and_a_mirrored_front_is_lit_like_any_other() {
    let mut studio = studio();
    for model in [matte(), matte().with_attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4])] {
        let front = at(&studio.show(&model), 0.0, 0.0);
        assert!(front[0] > 150, "{front:?}");
        studio.show(&model.clone().with("nodes/0/scale", [-1, 1, 1])).assert_shows(60, 60, front);
        let turned = model.with("nodes/0/rotation", [0, 1, 0, 0]);
        assert_eq!(quarters(&studio.show(&turned)), "....");
        studio.show(&turned.with("materials/0/doubleSided", true)).assert_shows(60, 60, front);
    }
}

#[test]
fn triangles_without_normals_are_each_shaded_flat() {
    let folded = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, -3.0]];
    let image = studio().show(&matte().with_attribute("POSITION", &folded));
    let (level, slanted) = (at(&image, 0.8, -0.8), at(&image, -0.8, 0.8));
    assert!(level[0] > slanted[0] + 30 && slanted[0] > 40, "{level:?} and {slanted:?}");
    image.assert_shows(63, 63, level);
    image.assert_shows(56, 56, slanted);
}

#[test]
fn a_normal_map_turns_the_surface_with_or_without_tangents() {
    let mut studio = studio();
    // The sun shines from the upper right, and the quarters lean right, up, left and down.
    studio.set("sun", "Transform.rotation", [-35, 45, 0]);
    let leaning = png(2, &[[218, 128, 218, 255], [128, 218, 218, 255], [38, 128, 218, 255], [128, 38, 218, 255]]);
    let model = matte().with_attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]).with_texture(&leaning);
    let model = model.with("materials/0/normalTexture/index", 0);
    for model in [model.clone(), model.with_attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0]; 4])] {
        let image = studio.show(&model);
        for x in [-0.5, 0.5] {
            assert!(at(&image, x, 0.5)[0] > 150 && at(&image, x, -0.5)[0] < 60, "{}", quarters(&image));
        }
    }
}

#[test]
fn emissive_occlusion_and_metallic_roughness_maps_each_show() {
    let mut studio = studio();
    let model = matte().with_texture(&png(2, &[RED, GREEN, BLUE, WHITE]));
    let maps =
        model.clone().with("materials/0/pbrMetallicRoughness", json!({ "metallicRoughnessTexture": { "index": 0 } }));
    let image = studio.show(&maps);
    let (rough_plastic, rough_metal) = (at(&image, 0.5, 0.5), at(&image, 0.5, -0.5));
    assert!(rough_plastic[0] > rough_metal[0].saturating_add(20), "{rough_plastic:?} and {rough_metal:?}");

    studio.set("sun", "Sun.intensity", 0);
    let glowing =
        model.clone().with("materials/0/emissiveTexture/index", 0).with("materials/0/emissiveFactor", [0.1; 3]);
    let dim = studio.show(&glowing);
    assert_eq!(quarters(&dim), "rgbw");
    let bright =
        studio.show(&glowing.with("materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", 5));
    assert!(at(&bright, -0.5, 0.5)[0] > at(&dim, -0.5, 0.5)[0] + 60);

    studio.set("sun", "AmbientLight.intensity", 0.7);
    assert_eq!(quarters(&studio.show(&model.with("materials/0/occlusionTexture/index", 0))), "w..w");
}

#[test]
fn a_model_whose_animation_is_disabled_is_drawn_at_rest() {
    let model = matte().with_clip("aside", (0, "translation"), "LINEAR", &[[2.0, 0.0, 0.0]; 2]);
    for (disabled, shown) in [("[]", "....ww"), ("['Animation']", "..ww..")] {
        let mut studio = Studio::new(&model, &format!("Animation.clip = 'aside'\ndisabled = {disabled}\n{SET}"));
        assert_eq!(row(&studio.screenshot(), 0.0), shown);
    }
}

#[test]
fn points_and_each_kind_of_line_are_drawn() {
    let mut studio = studio();
    let model = Gltf::square().with_material(unlit(json!({}))).with("meshes/0/primitives/0/indices", Value::Null);
    // A corner, and the middles of the bottom, right, top and left sides and of the square.
    let places = [(40, 80), (60, 80), (80, 60), (60, 40), (40, 60), (60, 60)];
    for (mode, drawn) in [(0, "x....."), (1, "xx.x.."), (2, "xxxxx."), (3, "xxxx..")] {
        let lit = studio.show(&model.clone().with("meshes/0/primitives/0/mode", mode)).find(|color| color[0] > 40);
        let is_near = |(x, y): (usize, usize)| lit.iter().any(|it| it.0.abs_diff(x) <= 2 && it.1.abs_diff(y) <= 2);
        assert_eq!(places.map(|place| if is_near(place) { "x" } else { "." }).concat(), drawn, "mode {mode}");
    }
}

#[test]
fn nodes_skins_and_morph_targets_move_what_is_drawn() {
    let mut studio = studio();
    let model = matte()
        .with_skin()
        .with_morph()
        .with_clip("rise", (2, "translation"), "LINEAR", &[[0.0, 1.0, 0.0], [0.0, 2.0, 0.0]])
        .with_clip("widen", (0, "weights"), "LINEAR", &[[0.0], [1.0]]);
    let slider = matte().with_clip("slide", (0, "translation"), "LINEAR", &[[-50.0, 0.0, 0.0], [-2.0, 0.0, 0.0]]);
    let rest = studio.show(&model);
    assert_eq!([row(&rest, 1.5), row(&rest, 0.5)], ["......", "..ww.."]);
    for (model, clip, rows) in [
        (&model, "rise", ["..ww..", "..ww.."]),
        (&model, "widen", ["......", "..www."]),
        // At rest it is out of view, so this also shows that culling follows the pose.
        (&slider.with("nodes/0/translation", [-50, 0, 0]), "slide", ["......", "ww...."]),
    ] {
        studio.save(FILE, model.glb());
        studio.order(&format!("once {clip}"));
        studio.step(10);
        let image = studio.screenshot();
        assert_eq!([row(&image, 1.5), row(&image, 0.5)], rows, "{clip}");
        studio.order("rest");
    }
    studio.assert_no_problems();
}

#[test]
fn a_missing_or_damaged_texture_shows_checkers_until_it_is_saved() {
    let (mut studio, file) = (studio(), "assets/models/色 1.png");
    let model = textured(&[]).with("images/0", json!({ "uri": "%E8%89%B2%201.png" }));
    studio.save(FILE, model.with("materials/0/normalTexture/index", 0).glb());
    assert!(studio.screenshot().find(|color| letter(color) == 'm').len() > 700);
    assert_mentions(&studio.problem("asset-error").message, &["it.glb", "色 1.png", "no such file"]);

    let green = png(1, &[GREEN]);
    studio.save(file, &green[..green.len() / 2]);
    assert_mentions(&studio.problems("asset-error")[1].message, &["色 1.png", "cut short"]);
    studio.save(file, green);
    assert_eq!(quarters(&studio.screenshot()), "gggg");
    assert_eq!(studio.all_problems().len(), 2);
}

#[test]
fn a_damaged_model_keeps_its_last_good_version_and_one_that_never_loaded_shows_a_placeholder() {
    let mut studio = studio();
    let good = studio.show(&textured(&png(1, &[BLUE])));
    studio.save(FILE, b"glTF");
    assert!(studio.screenshot() == good);
    studio.set("it", "Model.path", "models/none.glb");
    assert!(studio.screenshot().find(|color| letter(color) == 'm').len() > 50);
}

#[test]
fn what_exporters_write_looks_as_the_plain_file_does() {
    let (mut studio, plain) = (studio(), || textured(&png(2, &[RED, GREEN, BLUE, WHITE])));
    let expected = studio.show(&plain());
    for model in [
        plain().with("extensionsRequired", json!(["KHR_lights_punctual"])),
        plain().with("accessors/0/count", 4.0),
        plain().with("materials/0/emissiveFactor", json!([0.6, 0, 0])),
        plain().with("textures/0", json!({ "sampler": 0, "extensions": { "EXT_texture_webp": { "source": 0 } } })),
    ] {
        assert!(studio.show(&model) == expected);
    }
}

#[test]
fn a_cut_out_has_no_dark_rim_and_an_opaque_texture_ignores_its_alpha() {
    let mut studio = Studio::new(&Gltf::square(), &SET.replace("#000000", "#ffffff"));
    for mode in ["BLEND", "MASK"] {
        let cut_out = textured(&png(2, &[WHITE, [0; 4], [0; 4], [0; 4]])).with("samplers/0/magFilter", 9729);
        let image = studio.show(&cut_out.with("materials/0/alphaMode", mode));
        assert_eq!(image.find(|pixel| pixel[0] < 253), [], "{mode}");
    }
    let stripes = |alpha| textured(&png(256, &[RED, [0, 255, 0, alpha]].repeat(128 * 256)));
    assert!(studio.show(&stripes(0)) == studio.show(&stripes(255)));
}
