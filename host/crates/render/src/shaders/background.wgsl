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

// Shows the first environment's image.
@fragment
fn panorama_fragment(in: FullscreenVaryings) -> @location(0) vec4f {
    let start = uniforms.environments.x;
    let uv = panorama_uv(vec4f(normalize(in.ray), 0.0) * rows_at(start));
    // The image repeats, but its poles must not meet.
    let margin = 0.5 / f32(textureDimensions(material_image).y);
    let texel = sample_level(material_image, vec2f(uv.x, clamp(uv.y, margin, 1.0 - margin)), 0.0);
    var surface: Surface;
    surface.color = vec4f(texel.rgb * data[start + 4u].rgb, 1.0);
    return vec4f(exposed(surface.color.rgb, surface), 1.0);
}
