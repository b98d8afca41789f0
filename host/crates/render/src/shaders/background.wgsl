// A layer's background and sky, drawn as one fullscreen triangle behind everything.

struct FullscreenVaryings {
    @builtin(position) clip_position: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) corner: u32) -> FullscreenVaryings {
    let ndc = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return FullscreenVaryings(vec4f(ndc, 0.0, 1.0), uniforms.forward + uniforms.right * ndc.x + uniforms.up * ndc.y);
}

@fragment
fn background_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return uniforms.background;
}

@fragment
fn sky_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    return vec4f(sky_color(normalize(in.ray).y), 1.0);
}
