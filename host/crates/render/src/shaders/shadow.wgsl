// The shadow atlas: dithering for transparent casters, and filtered lookups.

@group(1) @binding(0) var shadow_atlas: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(1) @binding(2) var light_shadows: texture_depth_2d_array;

// Must match `shadow_fit.rs`.
const CASCADE_TEXELS = 1024.0;
const ATLAS_TEXELS = vec2f(3.0 * CASCADE_TEXELS, CASCADE_TEXELS);

// Dithers alpha over blocks of 2 by 2 texels. The filter below blurs the pattern into an even shadow.
fn casts_shadow(position: vec4f, alpha: f32) -> bool {
    let texel = vec2u(position.xy) & vec2u(1u);
    let rank = 2u * (texel.x ^ texel.y) + texel.y;
    return alpha * 4.0 >= f32(rank) + 0.5;
}

// The fraction of sunlight that reaches a surface, whose position and normal are in light space.
fn sun_visibility(position: vec3f, normal: vec3f, view_depth: f32) -> f32 {
    let beyond = vec2f(view_depth) > uniforms.cascade_ends.xy;
    let cascade = select(select(uniforms.cascades[0], uniforms.cascades[1], beyond.x), uniforms.cascades[2], beyond.y);
    let column = f32(beyond.x) + f32(beyond.y);

    // Offsets the point along the normal just enough that no texel under the filter belongs to the surface itself.
    // Unlike a depth bias, this does not detach a shadow from its caster.
    let normal_bias = cascade.w * (0.15 + 2.0 * length(normal.xy));
    let offset = position + normal * normal_bias - cascade.xyz;
    let texel = vec2f(offset.x, -offset.y) / cascade.w + vec2f(column + 0.5, 0.5) * CASCADE_TEXELS;
    let lit = filtered_visibility(texel, offset.z * uniforms.depth_per_unit);
    return mix(1.0, lit, saturate((uniforms.fade_end - view_depth) * uniforms.fade_rate));
}

// A tent filter over 4 by 4 texels, from four bilinear comparisons.
fn filtered_visibility(texel: vec2f, depth: f32) -> f32 {
    let base = floor(texel + 0.5) - 0.5;
    let along = texel - base;
    let low_weight = 3.0 - 2.0 * along;
    let high_weight = 1.0 + 2.0 * along;
    let low = (base - 1.0 + (2.0 - along) / low_weight) / ATLAS_TEXELS;
    let high = (base + 1.0 + along / high_weight) / ATLAS_TEXELS;
    let top = low_weight.x * compare(low, depth) + high_weight.x * compare(vec2f(high.x, low.y), depth);
    let bottom = low_weight.x * compare(vec2f(low.x, high.y), depth) + high_weight.x * compare(high, depth);
    return (low_weight.y * top + high_weight.y * bottom) / 16.0;
}

fn compare(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, depth);
}

// Must match `plan/light_shadows.rs`.
const FACE_TEXELS = 384.0;
const FACE_ZOOM = 0.98;
const NEAR_SHARE = 0.004;

// The fraction of a point or spot light that reaches a surface. `first_face` is negative for a light without shadows.
fn light_visibility(from_light: vec3f, normal: vec3f, range: f32, first_face: f32) -> f32 {
    var shadow = 0.0;
    // A software driver pays for both sides of a branch, but skips a loop.
    for (var tap = select(0u, 4u, first_face < 0.0); tap < 4u; tap++) {
        let texel = 2.0 * peak_of(abs(from_light)) / FACE_TEXELS;
        let point = from_light + normal * texel * (0.4 + 2.2 * length(cross(normal, safe_normalize(from_light))));
        let is_major = abs(point) == vec3f(peak_of(abs(point)));
        let turned = select(select(point.zxy, point.yzx, is_major.y), point, is_major.x);
        let face = select(select(4.0, 2.0, is_major.y), 0.0, is_major.x) + f32(turned.x < 0.0);
        let along = abs(turned.x);
        let spread = (vec2f(f32(tap & 1u), f32(tap >> 1u)) - 0.5) / FACE_TEXELS;
        let uv = 0.5 - vec2f(turned.y * sign(turned.x), turned.z) / along * (0.5 * FACE_ZOOM) + spread;
        let depth = NEAR_SHARE / (1.0 - NEAR_SHARE) * max(range / along - 1.0, 0.0);
        shadow += 1.0 - textureSampleCompareLevel(light_shadows, shadow_sampler, uv, i32(first_face + face), depth);
    }
    return 1.0 - shadow / 4.0;
}
