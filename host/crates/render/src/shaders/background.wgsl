// A layer's background and its sky: one triangle that covers the picture, behind everything.

struct Cover {
    @builtin(position) clip_position: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn cover_vertex(@builtin(vertex_index) corner: u32) -> Cover {
    let place = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Cover(vec4f(place, 0.0, 1.0), uniforms.forward + uniforms.right * place.x + uniforms.up * place.y);
}

@fragment
fn background_fragment(cover: Cover) -> @location(0) vec4f {
    return uniforms.background;
}

@fragment
fn sky_fragment(cover: Cover) -> @location(0) vec4f {
    return vec4f(sky_color(normalize(cover.ray).y), 1.0);
}
