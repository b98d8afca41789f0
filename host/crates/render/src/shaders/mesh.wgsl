// Models, and built-in shapes that have a material.

// Maps a vertex's two UV sets to the coordinates of one texture.
struct UvTransform {
    u: vec4f,
    v: vec4f,
    offset: vec4f,
}

// Must match `SubmeshUniforms` in `store/submesh.rs`.
struct SubmeshUniforms {
    color: vec4f,
    emission: vec3f,
    cutoff: f32,
    roughness: f32,
    metallic: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    uv_transforms: array<UvTransform, 5>,
    vertex_count: u32,
    morph_count: u32,
}

@group(2) @binding(0) var<uniform> submesh: SubmeshUniforms;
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

struct MeshVertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) joints: vec4u,
    @location(6) weights: vec4f,
    // The instance's offset in `data`.
    @location(7) start: u32,
}

struct Varyings {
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
    // The offset in `data` of the row before the shader's named values.
    @location(9) @interpolate(flat) values: u32,
}

fn joint(vertex: MeshVertex, joints: u32, slot: u32) -> Rows {
    return rows_at(joints + 3u * vertex.joints[slot]) * vertex.weights[slot];
}

fn transform_vertex(vertex: MeshVertex) -> Varyings {
    var rows = rows_at(vertex.start);
    let tint = data[vertex.start + 3u];
    // The offsets of the instance's material parameters, joints and morph weights.
    let offsets = vec3u(data[vertex.start + 4u].xyz);
    var position = vertex.position;
    var normal = vertex.normal;
    if has(MORPHED) {
        for (var morph = 0u; morph < submesh.morph_count; morph++) {
            let weight = data[offsets.z + morph].x;
            if weight != 0.0 {
                let delta = morphs[morph * submesh.vertex_count + vertex.index];
                position += vec3f(delta[0], delta[1], delta[2]) * weight;
                normal += vec3f(delta[3], delta[4], delta[5]) * weight;
            }
        }
    }
    if has(RIGID_SKIN | SKINNED) {
        var skin = joint(vertex, offsets.y, 0u);
        if has(SKINNED) {
            skin += joint(vertex, offsets.y, 1u) + joint(vertex, offsets.y, 2u) + joint(vertex, offsets.y, 3u);
        }
        rows = mat4x4f(skin[0], skin[1], skin[2], vec4f(0.0, 0.0, 0.0, 1.0)) * rows;
    }
    let handedness = handedness_of(rows);

    var varyings: Varyings;
    var uvs = vertex.uvs;
    var color = vertex.color;
    if has(SRGB_COLORS) {
        color = vec4f(to_linear(color.rgb), color.a);
    }
    if has(MATERIAL) {
        varyings.values = offsets.x + 2u;
        read_values(varyings.values);
        let in_world = vec4f(position, 1.0) * rows + uniforms.eye;
        let moved = move_vertex(Vertex(position, normal, uvs.xy, color, in_world, uniforms.time, data[offsets.x]));
        position = moved.position;
        normal = moved.normal;
        uvs = vec4f(moved.uv, uvs.zw);
        color = moved.color;
    }
    varyings.position = vec4f(position, 1.0) * rows;
    varyings.clip_position = uniforms.clip_from_scene * vec4f(varyings.position, 1.0);
    varyings.normal = transform_normal(normal, rows) * handedness;
    varyings.tangent = vec4f(safe_normalize(vec4f(vertex.tangent.xyz, 0.0) * rows), vertex.tangent.w * handedness);
    varyings.uvs = uvs;
    varyings.color = color * submesh.color * vec4f(tint.rgb, 1.0);
    varyings.local_position = position;
    varyings.factors = vec3f(1.0, 0.0, tint.a);
    if has(MATERIAL) {
        let emission = data[offsets.x + 1u];
        let tiling = data[offsets.x + 2u];
        varyings.params = data[offsets.x];
        varyings.emission = emission.rgb;
        varyings.factors = vec3f(emission.w, tiling.z, tint.a);
        varyings.uvs *= tiling.xyxy;
    }
    return varyings;
}

@vertex
fn mesh_vertex(vertex: MeshVertex) -> Varyings {
    return transform_vertex(vertex);
}

@vertex
fn mesh_caster_vertex(vertex: MeshVertex) -> @builtin(position) vec4f {
    return transform_vertex(vertex).clip_position;
}

fn map_uv(varyings: Varyings, map: u32) -> vec2f {
    let uv_transform = submesh.uv_transforms[map];
    return vec2f(dot(uv_transform.u, varyings.uvs), dot(uv_transform.v, varyings.uvs)) + uv_transform.offset.xy;
}

// The normal of the visible side, before normal mapping.
fn face_normal_of(varyings: Varyings, is_front: bool) -> vec3f {
    if has(FLAT_SHADED) {
        let normal = safe_normalize(cross(dpdy(varyings.position), dpdx(varyings.position)));
        return select(-normal, normal, dot(normal, view_direction(varyings.position)) > 0.0);
    }
    return safe_normalize(select(-varyings.normal, varyings.normal, is_front));
}

fn apply_normal_map(varyings: Varyings, face_normal: vec3f, is_front: bool) -> vec3f {
    let uv = map_uv(varyings, 2u);
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let side = select(-1.0, 1.0, is_front);
    var right = varyings.tangent.xyz * side;
    var up = cross(face_normal, right) * varyings.tangent.w * side;
    if !has(TANGENTS) {
        // Derive the tangent and bitangent from the screen-space derivatives of the position and UV.
        let steps = mat2x3f(dpdx(varyings.position), dpdy(varyings.position));
        let across = dpdx(uv);
        let down = dpdy(uv);
        let winding = sign(across.x * down.y - down.x * across.y) * side;
        right = steps * vec2f(down.y, -across.y) * winding;
        up = steps * vec2f(down.x, -across.x) * winding;
    }
    right = safe_normalize(right - face_normal * dot(right, face_normal));
    up = safe_normalize(up - face_normal * dot(up, face_normal));
    return safe_normalize((right * bump.x + up * bump.y) * submesh.normal_scale + face_normal * bump.z);
}

// Alpha is negative where the surface is cut out.
fn surface_at(varyings: Varyings, face_normal: vec3f, is_front: bool) -> Surface {
    var surface = Surface(
        varyings.color, submesh.emission, submesh.roughness * varyings.factors.x, submesh.metallic, 1.0, face_normal,
        varyings.position + uniforms.eye, varyings.local_position, view_direction(varyings.position), varyings.uvs.xy,
        uniforms.time, varyings.params,
    );
    if has(IMAGE) {
        surface.color *= image(map_uv(varyings, 0u));
    } else if has(COLOR_MAP) {
        surface.color *= textureSample(color_map, color_sampler, map_uv(varyings, 0u));
    }
    if has(METAL_MAP) {
        let texel = textureSample(metal_map, metal_sampler, map_uv(varyings, 1u));
        surface.roughness *= texel.g;
        surface.metallic *= texel.b;
    }
    if has(NORMAL_MAP) {
        surface.normal = apply_normal_map(varyings, face_normal, is_front);
    }
    if has(OCCLUSION_MAP) {
        let texel = textureSample(occlusion_map, occlusion_sampler, map_uv(varyings, 3u));
        surface.occlusion = mix(1.0, texel.r, submesh.occlusion_strength);
    }
    if has(EMISSION_MAP) {
        surface.emission *= textureSample(emission_map, emission_sampler, map_uv(varyings, 4u)).rgb;
    }
    surface.emission += varyings.emission;
    surface.metallic = max(surface.metallic, varyings.factors.y);
    let is_cutout = has(MASKED) && surface.color.a < submesh.cutoff;
    surface.color.a = select(1.0, surface.color.a, has(MATERIAL_ALPHA)) * varyings.factors.z;

    read_values(varyings.values);
    let custom = material(surface);
    let alpha = select(surface.color.a, saturate(custom.color.a), has(SHADER_ALPHA));
    surface.color = vec4f(max(custom.color.rgb, vec3f(0.0)), select(alpha, -1.0, is_cutout));
    surface.emission = max(custom.emission, vec3f(0.0));
    surface.roughness = saturate(custom.roughness);
    surface.metallic = saturate(custom.metallic);
    surface.occlusion = saturate(custom.occlusion);
    surface.normal = safe_normalize(custom.normal);
    return surface;
}

@fragment
fn mesh_fragment(varyings: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let face_normal = face_normal_of(varyings, is_front);
    let surface = surface_at(varyings, face_normal, is_front);
    if has(MASKED) && surface.color.a < 0.0 {
        discard;
    }
    return shade(surface, varyings.position, face_normal);
}

@fragment
fn mesh_caster_fragment(varyings: Varyings, @builtin(front_facing) is_front: bool) {
    if !casts_shadow(varyings.clip_position, surface_at(varyings, face_normal_of(varyings, is_front), is_front).color.a) {
        discard;
    }
}
