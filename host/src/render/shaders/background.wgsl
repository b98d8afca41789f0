// A layer's background: one triangle that covers the picture.

@vertex
fn background_vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.5, 1.0);
}

@fragment
fn background_fragment() -> @location(0) vec4f {
    return uniforms.background;
}
