// Debug lines.

struct LinePoint {
    @builtin(position) clip_position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

// A line is moved a little toward the eye, so that it shows on the surface that it outlines.
@vertex
fn line_vertex(@location(0) position: vec3f, @location(1) color: vec4f) -> LinePoint {
    let lifted = position - mix(uniforms.forward * 0.02, position * 0.005, uniforms.perspective);
    return LinePoint(uniforms.clip_from_scene * vec4f(lifted, 1.0), color);
}

@fragment
fn line_fragment(point: LinePoint) -> @location(0) vec4f {
    return point.color;
}

@fragment
fn hidden_line_fragment(point: LinePoint) -> @location(0) vec4f {
    return vec4f(point.color.rgb, point.color.a * 0.2);
}
