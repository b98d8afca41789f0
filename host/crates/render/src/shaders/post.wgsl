// Runs a post effect over one triangle that covers the viewport.

struct EffectVaryings {
    @builtin(position) clip_position: vec4f,
    @location(0) uv: vec2f,
}

fn data_row(index: u32) -> vec4f {
    return effect_rows[index];
}

@vertex
fn effect_vertex(@builtin(vertex_index) corner: u32) -> EffectVaryings {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return EffectVaryings(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn effect_fragment(in: EffectVaryings) -> @location(0) vec4f {
    read_values(3u);
    let color = effect_own(Pixel(in.uv, effect_rows[3].xy, effect_rows[3].z, effect_rows[0]));
    // A blur would spread one NaN or infinity over the whole picture.
    let is_nan = (bitcast<vec4u>(color) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return clamp(select(color, vec4f(), is_nan), vec4f(-65000.0), vec4f(65000.0));
}
