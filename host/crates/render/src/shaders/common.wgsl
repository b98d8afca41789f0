// Shared declarations. The files for 3D are concatenated into one module, with the `Features` constants.

// Light space is scene space rotated so that +Z points at the sun.
struct Uniforms {
    clip_from_scene: mat4x4f,
    light_from_scene: mat3x3f,
    forward: vec3f,
    // 1, or 0 for an orthographic lens.
    perspective: f32,
    // The offsets from `forward` to the rays through the viewport's edges.
    right: vec3f,
    up: vec3f,
    // In world space.
    eye: vec3f,
    time: f32,
    to_sun: vec3f,
    exposure: f32,
    sun: vec3f,
    ambient: vec3f,
    background: vec4f,
    sky_top: vec3f,
    sky_horizon: vec3f,
    sky_bottom: vec3f,
    fog: vec4f,
    // XYZ is a cascade's origin in light space, and W its texel size.
    cascades: array<vec4f, 3>,
    cascade_ends: vec4f,
    fade_end: f32,
    fade_rate: f32,
    depth_per_unit: f32,
    gap: f32,
    fog_start: f32,
    fog_rate: f32,
    // See `plan/clusters.rs`.
    slices_start: f32,
    slices_rate: f32,
    cluster_grid: vec3u,
    clusters_start: u32,
    // The start and the end of the environments in `data`.
    environments: vec2u,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
// Instances, poses and material parameters, as `plan/data.rs` lays them out.
@group(0) @binding(1) var<storage> data: array<vec4f>;

fn data_row(index: u32) -> vec4f {
    return data[index];
}

// The top three rows of a matrix, stored as columns, so `vec4f(point, 1.0) * rows` transforms a point.
alias Rows = mat3x4f;

fn rows_at(start: u32) -> Rows {
    return Rows(data[start], data[start + 1u], data[start + 2u]);
}

// −1 for a matrix that mirrors, and otherwise 1.
fn handedness_of(rows: Rows) -> f32 {
    return select(1.0, -1.0, dot(cross(rows[0].xyz, rows[1].xyz), rows[2].xyz) < 0.0);
}

// The cofactor matrix transforms a normal as the inverse transpose does, and exists for a singular matrix too. If the
// matrix mirrors, the result points inward.
fn transform_normal(normal: vec3f, rows: Rows) -> vec3f {
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    return safe_normalize(normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)));
}

// Unlike `normalize`, gives no NaN for zero.
fn safe_normalize(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn view_direction(position: vec3f) -> vec3f {
    return -safe_normalize(mix(uniforms.forward, position, uniforms.perspective));
}

fn sky_color(height: f32) -> vec3f {
    let level = 1.0 - min(abs(height), 1.0);
    let squared = level * level;
    let pole = select(uniforms.sky_bottom, uniforms.sky_top, height > 0.0);
    return mix(pole, uniforms.sky_horizon, squared * squared * level);
}

// The place of a direction in an equirectangular panorama.
fn panorama_uv(direction: vec3f) -> vec2f {
    return vec2f(0.5 + atan2(direction.x, 1e-9 - direction.z) / radians(360.0), acos(clamp(direction.y, -1.0, 1.0)) / radians(180.0));
}
