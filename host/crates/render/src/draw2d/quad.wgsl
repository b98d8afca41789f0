// Quads of shapes, images and glyphs. Textures and the output have premultiplied alpha.

const PLAIN = 0u;
const ROUNDED_BOX = 1u;
const SMOOTH_IMAGE = 2u;
const NEAREST_IMAGE = 3u;
const GLYPH = 4u;

@group(0) @binding(0) var glyphs: texture_2d<f32>;
@group(0) @binding(1) var glyph_sampler: sampler;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

struct Quad {
    @location(0) center: vec4f,
    @location(1) x: vec4f,
    @location(2) y: vec4f,
    @location(3) color: vec4f,
    @location(4) area: vec4f,
    @location(5) params: vec2f,
    @location(6) fill: u32,
}

struct Fragment {
    @builtin(position) position: vec4f,
    // In texels, or from the center of a box.
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) area: vec4f,
    @location(3) @interpolate(flat) params: vec2f,
    @location(4) @interpolate(flat) fill: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let texel = quad.area.xy + quad.area.zw * (corner * vec2f(0.5, -0.5) + 0.5);
    let point = select(texel, corner * quad.area.xy, quad.fill == ROUNDED_BOX);
    let position = quad.center + quad.x * corner.x + quad.y * corner.y;
    return Fragment(position, point, vec4f(quad.color.rgb * quad.color.a, quad.color.a), quad.area, quad.params, quad.fill);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let derivatives = mat2x2f(dpdx(in.point), dpdy(in.point));
    switch in.fill {
        case PLAIN: { return in.color; }
        case ROUNDED_BOX: { return in.color * box_coverage(in, derivatives); }
        case SMOOTH_IMAGE, NEAREST_IMAGE: { return in.color * image_color(in, derivatives); }
        default: {
            let texel = textureSampleLevel(glyphs, glyph_sampler, clamp_to_cell(in, 0.5) / vec2f(textureDimensions(glyphs)), 0.0);
            return select(texel * in.color.a, in.color * glyph_coverage(in, texel.a), in.fill == GLYPH);
        }
    }
}

fn box_coverage(in: Fragment, derivatives: mat2x2f) -> f32 {
    let radius = in.params.x;
    let beyond = abs(in.point) - in.area.zw + radius;
    let is_corner = min(beyond.x, beyond.y) > 0.0 && radius > 0.0;
    let outward = select(select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), beyond.x > beyond.y), normalize(beyond), is_corner);
    let distance = dot(beyond, outward) - radius;
    let pixel = length((outward * select(vec2f(-1.0), vec2f(1.0), in.point >= vec2f())) * derivatives);
    // Subtracting the coverage past the far edge fades a line that is thinner than a pixel.
    let thickness = select(2.0 * min(in.area.z, in.area.w), in.params.y, in.params.y > 0.0);
    return saturate(0.5 - distance / pixel) - saturate(0.5 - (distance + thickness) / pixel);
}

fn image_color(in: Fragment, derivatives: mat2x2f) -> vec4f {
    let is_nearest = in.fill == NEAREST_IMAGE;
    // The bias keeps an image at its native size from sampling the next mip level.
    let wanted = log2(max(length(derivatives[0]), length(derivatives[1]))) - 0.01;
    let level = select(clamp(wanted, 0.0, in.params.x), 0.0, is_nearest);
    let point = clamp_to_cell(in, 0.5 * exp2(ceil(level)));
    let texel = select(point, floor(point + 0.002) + 0.5, is_nearest);
    return textureSampleLevel(image, image_sampler, texel / vec2f(textureDimensions(image)), level);
}

// Clamps the point far enough inside its cell that filtering does not sample a neighboring cell.
fn clamp_to_cell(in: Fragment, margin: f32) -> vec2f {
    let inset = min(vec2f(margin), in.area.zw / 2.0);
    return clamp(in.point, in.area.xy + inset, in.area.xy + in.area.zw - inset);
}

fn glyph_coverage(in: Fragment, stored: f32) -> f32 {
    let coverage = saturate((stored - 0.5) * in.params.x + 0.5);
    // Blending in linear light makes bright letters look bold and dark ones thin.
    let brightness = sqrt(saturate(dot(in.color.rgb, vec3f(0.3, 0.6, 0.1)) / max(in.color.a, 1e-4)));
    let rest = 1.0 - coverage;
    return mix(1.0 - rest * sqrt(rest), coverage * sqrt(coverage), brightness);
}
