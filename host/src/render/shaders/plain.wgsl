// Solids in one matte color. There may be very many, so little passes from a vertex to its pixels.

struct PlainVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(7) row_x: vec4f,
    @location(8) row_y: vec4f,
    @location(9) row_z: vec4f,
    @location(10) color: vec4f,
}

struct PlainPoint {
    // Invariant, so that the opaque and the transparent pipeline agree on equal depths.
    @builtin(position) @invariant clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn plain_vertex(vertex: PlainVertex) -> PlainPoint {
    let rows = Rows(vertex.row_x, vertex.row_y, vertex.row_z);
    let position = vec4f(vertex.position, 1.0) * rows;
    let clip_position = uniforms.clip_from_scene * vec4f(position, 1.0);
    return PlainPoint(clip_position, position, turned_normal(vertex.normal, rows), vertex.color);
}

@fragment
fn plain_fragment(point: PlainPoint) -> @location(0) vec4f {
    var surface: Surface;
    surface.color = point.color;
    surface.occlusion = 1.0;
    surface.normal = direction_of(point.normal);
    return shade(surface, point.position, surface.normal);
}

struct Caster {
    @builtin(position) clip_position: vec4f,
    @location(0) @interpolate(flat) alpha: f32,
}

@vertex
fn plain_caster_vertex(vertex: PlainVertex) -> Caster {
    let position = vec4f(vertex.position, 1.0) * Rows(vertex.row_x, vertex.row_y, vertex.row_z);
    return Caster(uniforms.clip_from_scene * vec4f(position, 1.0), vertex.color.a);
}

@fragment
fn plain_caster_fragment(caster: Caster) {
    if !casts_shadow(caster.clip_position, caster.alpha) {
        discard;
    }
}
