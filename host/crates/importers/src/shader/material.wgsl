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

struct Vertex {
    // In the object's space.
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    // Changing the fields below has no effect.
    world_position: vec3f,
    time: f32,
    params: vec4f,
}

@group(3) @binding(0) var material_image: texture_2d<f32>;

fn image(uv: vec2f) -> vec4f {
    return textureSample(material_image, material_sampler, uv);
}
