var<uniform> color = vec4f(0.0, 0.0, 0.0, 1.0);
var<uniform> width = 2.0;
var<uniform> threshold = 0.03;

// On a flat surface the inverse distance changes evenly, so a steep floor has no edge. This is how far the pixel lies
// behind the middle of its two neighbors.
fn jump(uv: vec2f, step: vec2f, own: f32) -> f32 {
    return (own / depth(uv + step) + own / depth(uv - step)) / 2.0 - 1.0;
}

fn effect(pixel: Pixel) -> vec4f {
    let step = max(round(width * pixel.size.y / 720.0), 1.0) / pixel.size;
    let own = depth(pixel.uv);
    let is_inside = all(pixel.uv > step) && all(pixel.uv < 1.0 - step);
    let most = max(jump(pixel.uv, vec2f(step.x, 0.0), own), jump(pixel.uv, vec2f(0.0, step.y), own));
    let amount = select(0.0, color.a, is_inside && width > 0.0 && most > threshold / 2.0);
    return mix(screen(pixel.uv), vec4f(color.rgb, 1.0), amount);
}
