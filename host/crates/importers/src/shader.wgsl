// The engine declarations that a material shader can use.

struct Surface {
    // Linear RGB and alpha.
    color: vec4f,
    emission: vec3f,
    roughness: f32,
    metallic: f32,
    occlusion: f32,
    // In world space.
    normal: vec3f,
    // Changing the fields below has no effect.
    position: vec3f,
    local_position: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    time: f32,
    params: vec4f,
}

@group(3) @binding(0) var material_image: texture_2d<f32>;
@group(3) @binding(1) var material_image_sampler: sampler;

fn image(uv: vec2f) -> vec4f {
    return textureSample(material_image, material_image_sampler, uv);
}
