// Averages a block of 4 by 4 pixels, without those that are on another surface.

fn effect(pixel: Pixel) -> vec4f {
    let own = screen(pixel.uv);
    var sum = vec2f();
    for (var tap = 0; tap < 16; tap++) {
        let other = screen(pixel.uv + vec2f(f32(tap % 4 - 2), f32(tap / 4 - 2)) / pixel.size);
        sum += vec2f(other.r, 1.0) * (saturate(1.0 - 12.0 * abs(other.g - own.g) / abs(own.g)) + 1e-4);
    }
    return vec4f(sum.x / sum.y);
}
