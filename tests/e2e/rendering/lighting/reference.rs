//! Compares direct light with the BRDF in appendix B of the glTF specification.

use std::f32::consts::PI;

use super::*;

/// For a surface that faces the eye, under a light of intensity 1 at `angle` from its normal, in linear light.
fn specified(color: f32, metallic: f32, roughness: f32, angle: f32) -> f32 {
    let (a2, n_dot_l, n_dot_h) = (roughness.powi(4), angle.cos(), (angle / 2.0).cos());
    let distribution = a2 / (PI * (n_dot_h * n_dot_h * (a2 - 1.0) + 1.0).powi(2));
    let visibility = 1.0 / (n_dot_l + (a2 + (1.0 - a2) * n_dot_l * n_dot_l).sqrt()) / 2.0;
    let (specular, fresnel) = (distribution * visibility, |base: f32| base + (1.0 - base) * (1.0 - n_dot_h).powi(5));
    let dielectric = color / PI * (1.0 - fresnel(0.04)) + specular * fresnel(0.04);
    (dielectric * (1.0 - metallic) + specular * fresnel(color) * metallic) * n_dot_l * PI
}

#[test]
fn metals_and_dielectrics_are_within_a_tenth_of_the_specification() {
    let light =
        "Sun = { shadows = false }\nAmbientLight.intensity = 0\nToneMapping.curve = 'clip'\nEnvironment.intensity = 0";
    let mut set = Set::new(light, &[wall("#bcbcbc") + "Material = {}\n"], &[]);
    for (metallic, roughness) in [(1.0, 0.25), (1.0, 0.5), (1.0, 1.0), (0.0, 0.25), (0.0, 0.5), (0.0, 1.0)] {
        for degrees in [0.0_f32, 20.0, 45.0, 60.0] {
            let expected = specified(0.503, metallic, roughness, degrees.to_radians());
            set.set("wall", "Material", serde_json::json!({ "metallic": metallic, "roughness": roughness }));
            set.set("light", "Transform.rotation", [0.0, degrees, 0.0]);
            // So that the right answer is a middle gray.
            set.set("light", "Sun.intensity", 0.5 / expected);
            let ratio = ((f32::from(set.color_at(0.0, 0.0)[0]) / 255.0 + 0.055) / 1.055).powf(2.4) / 0.5;
            assert!(
                (ratio - 1.0).abs() < 0.1,
                "metallic {metallic}, roughness {roughness}, {degrees} degrees: {ratio}"
            );
        }
    }
}
