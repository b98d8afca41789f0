// Halves the picture, and keeps only the light above the threshold.

var<uniform> threshold = 0.0;

fn bright(uv: vec2f) -> vec3f {
    let color = max(screen(uv).rgb, vec3f());
    let peak = max(color.r, max(color.g, color.b));
    return color * max(peak - threshold, 0.0) / max(peak, 1e-4);
}

fn effect(pixel: Pixel) -> vec4f {
    let texel = 1.0 / screen_size();
    let corners = bright(pixel.uv + texel) + bright(pixel.uv - texel)
        + bright(pixel.uv + vec2f(texel.x, -texel.y)) + bright(pixel.uv + vec2f(-texel.x, texel.y));
    return vec4f(bright(pixel.uv) / 2.0 + corners / 8.0, 1.0);
}
