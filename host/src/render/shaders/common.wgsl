// What all shaders share. The files of this folder are joined into one module.

// Light space is scene space turned so that +Z points at the sun.
struct Uniforms {
    clip_from_scene: mat4x4f,
    light_from_scene: mat3x3f,
    forward: vec3f,
    sun: vec3f,
    ambient: vec3f,
    background: vec4f,
    // XYZ is a cascade's origin in light space, and W the side of its texels.
    cascades: array<vec4f, 3>,
    cascade_ends: vec4f,
    fade_end: f32,
    fade_rate: f32,
    depth_per_unit: f32,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) row_x: vec4f,
    @location(3) row_y: vec4f,
    @location(4) row_z: vec4f,
    @location(5) color: vec4f,
}

fn scene_position(vertex: Vertex) -> vec3f {
    let position = vec4f(vertex.position, 1.0);
    return vec3f(dot(vertex.row_x, position), dot(vertex.row_y, position), dot(vertex.row_z, position));
}
