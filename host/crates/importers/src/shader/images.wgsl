// Sampling the images that a shader declares.

@group(3) @binding(1) var material_sampler: sampler;

fn sample(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSample(image, material_sampler, uv);
}

fn sample_level(image: texture_2d<f32>, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(image, material_sampler, uv, level);
}
