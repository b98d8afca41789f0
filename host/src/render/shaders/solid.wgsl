// Solids under the sun and the ambient light.

struct Surface {
    // Invariant, so that the opaque and the transparent pipeline agree on equal depths.
    @builtin(position) @invariant clip_position: vec4f,
    // XYZ is in light space, and W is the depth in the view.
    @location(0) position: vec4f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn solid_vertex(vertex: Vertex) -> Surface {
    let position = scene_position(vertex);
    return Surface(
        uniforms.clip_from_scene * vec4f(position, 1.0),
        vec4f(uniforms.light_from_scene * position, dot(uniforms.forward, position)),
        uniforms.light_from_scene * scene_normal(vertex),
        vec4f(vertex.color.rgb, min(vertex.color.a, 1.0)),
    );
}

// The cofactors turn a normal as the inverse transpose does, and exist for a flattened instance too.
fn scene_normal(vertex: Vertex) -> vec3f {
    let x = vertex.row_x.xyz;
    let y = vertex.row_y.xyz;
    let z = vertex.row_z.xyz;
    return direction_of(vertex.normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)));
}

// Unlike `normalize`, gives no NaN for zero.
fn direction_of(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn shade(color: vec4f, sunlit: f32) -> vec4f {
    return vec4f(color.rgb * (uniforms.ambient + uniforms.sun * sunlit), color.a);
}

@fragment
fn unshadowed_fragment(surface: Surface) -> @location(0) vec4f {
    return shade(surface.color, saturate(direction_of(surface.normal).z));
}

@fragment
fn shadowed_fragment(surface: Surface) -> @location(0) vec4f {
    let normal = direction_of(surface.normal);
    return shade(surface.color, saturate(normal.z) * sun_visibility(surface.position.xyz, normal, surface.position.w));
}
