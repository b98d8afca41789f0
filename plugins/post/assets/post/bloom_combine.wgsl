// Adds the blurred light to the picture.

var<uniform> intensity = 0.5;

fn effect(pixel: Pixel) -> vec4f {
    // Four samples hide the edges of the small picture's pixels.
    let half = 0.5 / screen_size();
    let glow = screen(pixel.uv + half) + screen(pixel.uv - half)
        + screen(pixel.uv + vec2f(half.x, -half.y)) + screen(pixel.uv + vec2f(-half.x, half.y));
    return original(pixel.uv) + vec4f(glow.rgb * intensity / 4.0, 0.0);
}
