// The shadow atlas: dithering for transparent casters, and filtered lookups.

@group(1) @binding(0) var shadow_atlas: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;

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
