// Built-in shapes in one matte color. There may be very many, so the varyings are kept small.

struct ShapeVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The instance's offset in `data`.
    @location(7) start: u32,
}

struct ShapeVaryings {
    // Invariant, so that the opaque and the transparent pipeline agree on equal depths.
    @builtin(position) @invariant clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

// A shape batch's instances are in world space, so that they do not change when the camera moves.
fn shape_rows(start: u32) -> Rows {
    let rows = rows_at(start);
    let eye = uniforms.eye;
    // Every shape is symmetric in X, so this restores the winding and changes nothing else.
    let flip = vec3f(handedness_of(rows), 1.0, 1.0);
    return Rows(
        vec4f(rows[0].xyz * flip, rows[0].w - eye.x),
        vec4f(rows[1].xyz * flip, rows[1].w - eye.y),
        vec4f(rows[2].xyz * flip, rows[2].w - eye.z),
    );
}

@vertex
fn shape_vertex(vertex: ShapeVertex) -> ShapeVaryings {
    let rows = shape_rows(vertex.start);
    let position = vec4f(vertex.position, 1.0) * rows;
    let clip_position = uniforms.clip_from_scene * vec4f(position, 1.0);
    return ShapeVaryings(clip_position, position, transform_normal(vertex.normal, rows), data[vertex.start + 3u]);
}

@fragment
fn shape_fragment(in: ShapeVaryings) -> @location(0) vec4f {
    var surface: Surface;
    surface.color = in.color;
    surface.occlusion = 1.0;
    surface.normal = safe_normalize(in.normal);
    return shade(surface, in.position, surface.normal);
}

struct CasterVaryings {
    @builtin(position) clip_position: vec4f,
    @location(0) @interpolate(flat) alpha: f32,
}

@vertex
fn shape_caster_vertex(vertex: ShapeVertex) -> CasterVaryings {
    let position = vec4f(vertex.position, 1.0) * shape_rows(vertex.start);
    return CasterVaryings(uniforms.clip_from_scene * vec4f(position, 1.0), data[vertex.start + 3u].a);
}

@fragment
fn shape_caster_fragment(in: CasterVaryings) {
    if !casts_shadow(in.clip_position, in.alpha) {
        discard;
    }
}
