// The engine declarations that a post effect can use.

struct Pixel {
    // From (0, 0) at the top left to (1, 1).
    uv: vec2f,
    // The size of this effect's output in pixels.
    size: vec2f,
    time: f32,
    params: vec4f,
}

// The rows that `post.rs` lays out.
@group(0) @binding(0) var<uniform> effect_rows: array<vec4f, 21>;
@group(0) @binding(1) var screen_texture: texture_2d<f32>;
@group(0) @binding(2) var original_texture: texture_2d<f32>;
@group(0) @binding(3) var screen_sampler: sampler;
@group(0) @binding(4) var depth_texture: texture_depth_multisampled_2d;

fn screen(uv: vec2f) -> vec4f {
    return textureSampleLevel(screen_texture, screen_sampler, uv, 0.0);
}

fn screen_size() -> vec2f {
    return vec2f(textureDimensions(screen_texture));
}

fn original(uv: vec2f) -> vec4f {
    return textureSampleLevel(original_texture, screen_sampler, uv, 0.0);
}

// The distance ahead of the camera, in units. Where nothing opaque is drawn, it is the camera's `far`.
fn depth(uv: vec2f) -> f32 {
    let viewport = effect_rows[1];
    let stored = textureLoad(depth_texture, vec2i(viewport.xy + clamp(uv * viewport.zw, vec2f(), viewport.zw - 1.0)), 0);
    let lens = effect_rows[2];
    return min((lens.x * stored + lens.y) / (lens.z * stored + lens.w), 1e30);
}

// The width and height of what the camera sees at a distance.
fn view_size(ahead: f32) -> vec2f {
    return 2.0 * effect_rows[20].xy * mix(1.0, ahead, effect_rows[2].z);
}

// The point that a pixel shows, relative to the camera, which looks along −Z.
fn view_position(uv: vec2f) -> vec3f {
    let size = effect_rows[1].zw;
    let center = (floor(clamp(uv * size, vec2f(), size - 1.0)) + 0.5) / size;
    let ahead = depth(center);
    return vec3f((center - 0.5) * vec2f(1.0, -1.0) * view_size(ahead), -ahead);
}
