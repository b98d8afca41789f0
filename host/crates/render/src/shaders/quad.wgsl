// Quads of shapes, images and glyphs. Textures and the output have premultiplied alpha.

const PLAIN = 0u;
const ROUNDED_BOX = 1u;
const SMOOTH_IMAGE = 2u;
const NEAREST_IMAGE = 3u;
const GLYPH = 4u;

@group(0) @binding(0) var glyphs: texture_2d<f32>;
@group(0) @binding(1) var glyph_sampler: sampler;
@group(1) @binding(0) var quad_image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;
// Materials and slices of sprites, as `draw2d/data.rs` lays them out.
@group(2) @binding(0) var<storage> data: array<vec4f>;

fn data_row(index: u32) -> vec4f {
    return data[index];
}

struct Quad {
    @location(0) center: vec4f,
    @location(1) x: vec4f,
    @location(2) y: vec4f,
    @location(3) color: vec4f,
    @location(4) area: vec4f,
    // Z and W are how many times an image repeats.
    @location(5) params: vec4f,
    // The low four bits are the fill, and the rest the offset of the material in `data`.
    @location(6) fill: u32,
}

struct SpriteInstance {
    @location(0) position_and_rotation: vec4f,
    @location(1) size: vec2f,
    @location(2) frame: u32,
    @location(3) color: vec4f,
}

struct Fragment {
    @builtin(position) position: vec4f,
    // In texels, or from the center of a box.
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) area: vec4f,
    @location(3) @interpolate(flat) params: vec4f,
    @location(4) @interpolate(flat) fill: u32,
    // The rest is only for a material.
    @location(5) @interpolate(flat) material: u32,
    @location(6) uv: vec2f,
    @location(7) local_position: vec3f,
    @location(8) world_position: vec3f,
}

@vertex
fn quad_vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    return corner_of(quad, index);
}

// The vertex index also holds the offset in `data` of what the slice's sprites share.
@vertex
fn sprite_vertex(@builtin(vertex_index) index: u32, sprite: SpriteInstance) -> Fragment {
    let start = index >> 2u;
    let grid = data[start + 7u];
    let natural = data[start + 8u];
    let sampling = data[start + 9u];
    let size = select(sprite.size, natural.xy, all(sprite.size == vec2f())) * sampling.xy;
    let turn = vec2f(cos(sprite.position_and_rotation.w), sin(sprite.position_and_rotation.w));
    let x = (data[start + 4u] * turn.x + data[start + 5u] * turn.y) * size.x;
    let y = (data[start + 5u] * turn.x - data[start + 4u] * turn.y) * size.y;
    let axes = mat4x4f(data[start], data[start + 1u], data[start + 2u], data[start + 3u]);
    let center = axes * vec4f(sprite.position_and_rotation.xyz, 1.0) + x * (0.5 - natural.z) + y * (0.5 - natural.w);
    let frame = sprite.frame % u32(grid.w);
    let cell = data[start + 11u].xy + vec2f(vec2u(frame % u32(grid.z), frame / u32(grid.z))) * data[start + 11u].zw;
    let color = vec4f(to_linear(sprite.color.rgb), saturate(sprite.color.a)) * data[start + 6u];
    let fill = u32(data[start + 10u].x) | u32(data[start + 10u].y) << 4u;
    var out = corner_of(Quad(center, x / 2.0, y / 2.0, color, vec4f(cell, grid.xy), vec4f(sampling.zw, 1.0, 1.0), fill), index & 3u);
    // As `snap` in `quad.rs` does, so that adjacent tiles meet exactly.
    let pixels = data[start + 10u].zw;
    if pixels.x > 0.0 && abs(turn.x * turn.y) < 1e-3 {
        out.position = vec4f(floor((out.position.xy + 1.0) / 2.0 * pixels + 0.51) / pixels * 2.0 - 1.0, out.position.zw);
    }
    return out;
}

fn corner_of(quad: Quad, index: u32) -> Fragment {
    var out: Fragment;
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let uv = corner * vec2f(0.5, -0.5) + 0.5;
    var color = quad.color;
    out.fill = quad.fill & 15u;
    out.point = select(quad.area.xy + quad.area.zw * uv * quad.params.zw, corner * quad.area.xy, out.fill == ROUNDED_BOX);
    out.position = quad.center + quad.x * corner.x + quad.y * corner.y;
    if has(MATERIAL) {
        out.material = quad.fill >> 4u;
        let view = u32(data[out.material - 1u].x);
        let scene_from_clip = mat4x4f(data[view], data[view + 1u], data[view + 2u], data[view + 3u]);
        let clip_from_scene = mat4x4f(data[view + 4u], data[view + 5u], data[view + 6u], data[view + 7u]);
        let origin = (scene_from_clip * data[out.material - 2u]).xyz;
        let eye = data[view + 8u].xyz;
        let at = (scene_from_clip * out.position).xyz;
        let is_image = out.fill == SMOOTH_IMAGE || out.fill == NEAREST_IMAGE;
        let given = Vertex(
            at - origin, vec3f(0.0, 0.0, 1.0), select(uv, out.point / data[out.material - 1u].zw, is_image), color, at + eye,
            data[out.material - 1u].y, data[out.material],
        );
        read_values(out.material + 2u);
        let moved = move_vertex(given);
        out.position += clip_from_scene * vec4f(moved.position - given.position, 0.0);
        out.uv = moved.uv * data[out.material + 2u].xy;
        out.local_position = moved.position;
        out.world_position = origin + moved.position + eye;
        color = moved.color;
    }
    out.color = vec4f(color.rgb * color.a, color.a);
    out.area = quad.area;
    out.params = quad.params;
    return out;
}

@fragment
fn quad_fragment(in: Fragment) -> @location(0) vec4f {
    let color = fill_color(in);
    if !has(MATERIAL) {
        return color;
    }
    let facing = vec3f(0.0, 0.0, 1.0);
    read_values(in.material + 2u);
    let surface = material(Surface(
        vec4f(color.rgb / max(color.a, 1e-6), color.a), data[in.material + 1u].rgb, 1.0, 0.0, 1.0, facing,
        in.world_position, in.local_position, facing, in.uv, data[in.material - 1u].y, data[in.material],
    ));
    return vec4f(max(surface.color.rgb + surface.emission, vec3f()), 1.0) * saturate(surface.color.a);
}

fn fill_color(in: Fragment) -> vec4f {
    let derivatives = mat2x2f(dpdx(in.point), dpdy(in.point));
    if has(ONLY_SMOOTH_IMAGES | ONLY_NEAREST_IMAGES) {
        return in.color * image_color(in, derivatives, has(ONLY_NEAREST_IMAGES));
    }
    if has(ONLY_GLYPHS) {
        return glyph_color(in);
    }
    switch in.fill {
        case PLAIN: { return in.color; }
        case ROUNDED_BOX: { return in.color * box_coverage(in, derivatives); }
        case SMOOTH_IMAGE, NEAREST_IMAGE: { return in.color * image_color(in, derivatives, in.fill == NEAREST_IMAGE); }
        default: { return glyph_color(in); }
    }
}

fn glyph_color(in: Fragment) -> vec4f {
    let texel = textureSampleLevel(glyphs, glyph_sampler, clamp_to_cell(in, 0.5) / vec2f(textureDimensions(glyphs)), 0.0);
    return select(texel * in.color.a, in.color * glyph_coverage(in, texel.a), in.fill == GLYPH);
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

fn image_color(in: Fragment, derivatives: mat2x2f, is_nearest: bool) -> vec4f {
    // The bias keeps an image at its native size from sampling the next mip level.
    let wanted = log2(max(length(derivatives[0]), length(derivatives[1]))) - 0.01;
    let level = select(clamp(wanted, 0.0, in.params.x), 0.0, is_nearest);
    var wrapped = in;
    if any(in.params.zw > vec2f(1.0)) {
        wrapped.point = in.area.xy + clamp(in.point - in.area.xy, vec2f(), in.area.zw * in.params.zw - 0.01) % in.area.zw;
    }
    let point = clamp_to_cell(wrapped, 0.5 * exp2(ceil(level)));
    if has(ONLY_NEAREST_IMAGES) {
        return textureLoad(quad_image, vec2u(point + 0.002), 0);
    }
    let texel = select(point, floor(point + 0.002) + 0.5, is_nearest);
    return textureSampleLevel(quad_image, image_sampler, texel / vec2f(textureDimensions(quad_image)), level);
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
