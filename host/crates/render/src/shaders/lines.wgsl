// Debug lines.

struct LineVaryings {
    @builtin(position) clip_position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

// A line is moved a little toward the eye, so that it shows on the surface that it outlines.
@vertex
fn line_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> LineVaryings {
    let lifted = position - mix(uniforms.forward * 0.02, position * 0.005, uniforms.perspective);
    return LineVaryings(uniforms.clip_from_scene * vec4f(lifted, 1.0), color);
}

@fragment
fn line_fragment(in: LineVaryings) -> @location(0) vec4f {
    return in.color;
}

@fragment
fn hidden_line_fragment(in: LineVaryings) -> @location(0) vec4f {
    return vec4f(in.color.rgb, in.color.a * 0.2);
}
