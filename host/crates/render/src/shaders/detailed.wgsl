// Models, and solids that have a material.

// From both sets of a vertex's UVs to a place in one image.
struct Mapping {
    u: vec4f,
    v: vec4f,
    offset: vec4f,
}

// As `Constants` in `store/piece.rs`.
struct Piece {
    color: vec4f,
    emission: vec3f,
    cutoff: f32,
    roughness: f32,
    metallic: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    mappings: array<Mapping, 5>,
    vertex_count: u32,
    morph_count: u32,
}

@group(2) @binding(0) var<uniform> piece: Piece;
// Three numbers for the position and three for the normal, for each vertex of each target.
@group(2) @binding(1) var<storage> morphs: array<array<f32, 6>>;
@group(2) @binding(2) var color_map: texture_2d<f32>;
@group(2) @binding(3) var color_sampler: sampler;
@group(2) @binding(4) var metal_map: texture_2d<f32>;
@group(2) @binding(5) var metal_sampler: sampler;
@group(2) @binding(6) var normal_map: texture_2d<f32>;
@group(2) @binding(7) var normal_sampler: sampler;
@group(2) @binding(8) var occlusion_map: texture_2d<f32>;
@group(2) @binding(9) var occlusion_sampler: sampler;
@group(2) @binding(10) var emission_map: texture_2d<f32>;
@group(2) @binding(11) var emission_sampler: sampler;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) joints: vec4u,
    @location(6) weights: vec4f,
    // Where its instance starts in `data`.
    @location(7) start: u32,
}

struct Point {
    @builtin(position) @invariant clip_position: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) local_position: vec3f,
    @location(6) @interpolate(flat) params: vec4f,
    @location(7) @interpolate(flat) emission: vec3f,
    // Roughness, metalness and the object's own alpha.
    @location(8) @interpolate(flat) factors: vec3f,
}

fn joint(vertex: Vertex, joints: u32, slot: u32) -> Rows {
    return rows_at(joints + 3u * vertex.joints[slot]) * vertex.weights[slot];
}

fn place(vertex: Vertex) -> Point {
    var rows = rows_at(vertex.start);
    let tint = data[vertex.start + 3u];
    // Where its finish, its joints and its morph weights begin.
    let starts = vec3u(data[vertex.start + 4u].xyz);
    var position = vertex.position;
    var normal = vertex.normal;
    if has(MORPHED) {
        for (var morph = 0u; morph < piece.morph_count; morph++) {
            let weight = data[starts.z + morph].x;
            if weight != 0.0 {
                let delta = morphs[morph * piece.vertex_count + vertex.index];
                position += vec3f(delta[0], delta[1], delta[2]) * weight;
                normal += vec3f(delta[3], delta[4], delta[5]) * weight;
            }
        }
    }
    if has(JOINTED | SKINNED) {
        var skin = joint(vertex, starts.y, 0u);
        if has(SKINNED) {
            skin += joint(vertex, starts.y, 1u) + joint(vertex, starts.y, 2u) + joint(vertex, starts.y, 3u);
        }
        rows = mat4x4f(skin[0], skin[1], skin[2], vec4f(0.0, 0.0, 0.0, 1.0)) * rows;
    }
    let handedness = handedness_of(rows);

    var point: Point;
    point.position = vec4f(position, 1.0) * rows;
    point.clip_position = uniforms.clip_from_scene * vec4f(point.position, 1.0);
    point.normal = turned_normal(normal, rows) * handedness;
    point.tangent = vec4f(direction_of(vec4f(vertex.tangent.xyz, 0.0) * rows), vertex.tangent.w * handedness);
    point.uvs = vertex.uvs;
    point.color = vertex.color * piece.color * vec4f(tint.rgb, 1.0);
    point.local_position = position;
    point.factors = vec3f(1.0, 0.0, tint.a);
    if has(MATERIAL) {
        let glow = data[starts.x + 1u];
        let tiling = data[starts.x + 2u];
        point.params = data[starts.x];
        point.emission = glow.rgb;
        point.factors = vec3f(glow.w, tiling.z, tint.a);
        point.uvs *= tiling.xyxy;
    }
    return point;
}

@vertex
fn detailed_vertex(vertex: Vertex) -> Point {
    return place(vertex);
}

@vertex
fn detailed_caster_vertex(vertex: Vertex) -> @builtin(position) vec4f {
    return place(vertex).clip_position;
}

fn mapped(point: Point, map: u32) -> vec2f {
    let mapping = piece.mappings[map];
    return vec2f(dot(mapping.u, point.uvs), dot(mapping.v, point.uvs)) + mapping.offset.xy;
}

// The normal of the side that is seen, before any map.
fn facing_of(point: Point, is_front: bool) -> vec3f {
    if has(FACETED) {
        let normal = direction_of(cross(dpdy(point.position), dpdx(point.position)));
        return select(-normal, normal, dot(normal, toward_eye(point.position)) > 0.0);
    }
    return direction_of(select(-point.normal, point.normal, is_front));
}

fn bumped(point: Point, facing: vec3f, is_front: bool) -> vec3f {
    let uv = mapped(point, 2u);
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let side = select(-1.0, 1.0, is_front);
    var right = point.tangent.xyz * side;
    var up = cross(facing, right) * point.tangent.w * side;
    if !has(TANGENTS) {
        // Finds the ways in which the image's right and top lie on the triangle.
        let steps = mat2x3f(dpdx(point.position), dpdy(point.position));
        let across = dpdx(uv);
        let down = dpdy(uv);
        let turn = sign(across.x * down.y - down.x * across.y) * side;
        right = steps * vec2f(down.y, -across.y) * turn;
        up = steps * vec2f(down.x, -across.x) * turn;
    }
    right = direction_of(right - facing * dot(right, facing));
    up = direction_of(up - facing * dot(up, facing));
    return direction_of((right * bump.x + up * bump.y) * piece.normal_scale + facing * bump.z);
}

// Alpha is negative where the surface has a hole.
fn surface_at(point: Point, facing: vec3f, is_front: bool) -> Surface {
    var surface = Surface(
        point.color, piece.emission, piece.roughness * point.factors.x, piece.metallic, 1.0, facing,
        point.position + uniforms.eye, point.local_position, toward_eye(point.position), point.uvs.xy,
        uniforms.time, point.params,
    );
    if has(IMAGE) {
        surface.color *= image(mapped(point, 0u));
    } else if has(COLOR_MAP) {
        surface.color *= textureSample(color_map, color_sampler, mapped(point, 0u));
    }
    if has(METAL_MAP) {
        let texel = textureSample(metal_map, metal_sampler, mapped(point, 1u));
        surface.roughness *= texel.g;
        surface.metallic *= texel.b;
    }
    if has(NORMAL_MAP) {
        surface.normal = bumped(point, facing, is_front);
    }
    if has(OCCLUSION_MAP) {
        let texel = textureSample(occlusion_map, occlusion_sampler, mapped(point, 3u));
        surface.occlusion = mix(1.0, texel.r, piece.occlusion_strength);
    }
    if has(EMISSION_MAP) {
        surface.emission *= textureSample(emission_map, emission_sampler, mapped(point, 4u)).rgb;
    }
    surface.emission += point.emission;
    surface.metallic = max(surface.metallic, point.factors.y);
    let is_hole = has(MASKED) && surface.color.a < piece.cutoff;
    surface.color.a = select(1.0, surface.color.a, has(SEE_THROUGH)) * point.factors.z;

    let painted = material(surface);
    let alpha = select(surface.color.a, saturate(painted.color.a), has(SHADER_ALPHA));
    surface.color = vec4f(max(painted.color.rgb, vec3f(0.0)), select(alpha, -1.0, is_hole));
    surface.emission = max(painted.emission, vec3f(0.0));
    surface.roughness = saturate(painted.roughness);
    surface.metallic = saturate(painted.metallic);
    surface.occlusion = saturate(painted.occlusion);
    surface.normal = direction_of(painted.normal);
    return surface;
}

@fragment
fn detailed_fragment(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let facing = facing_of(point, is_front);
    let surface = surface_at(point, facing, is_front);
    if has(MASKED) && surface.color.a < 0.0 {
        discard;
    }
    return shade(surface, point.position, facing);
}

@fragment
fn detailed_caster_fragment(point: Point, @builtin(front_facing) is_front: bool) {
    if !casts_shadow(point.clip_position, surface_at(point, facing_of(point, is_front), is_front).color.a) {
        discard;
    }
}
