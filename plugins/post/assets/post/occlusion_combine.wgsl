// Darkens the picture. What is brighter than white is taken to be a light, and stays.

var<uniform> intensity = 1.0;

fn effect(pixel: Pixel) -> vec4f {
    let color = original(pixel.uv);
    let is_light = saturate(max(color.r, max(color.g, color.b)) - 1.0);
    return vec4f(color.rgb * mix(exp(-4.0 * intensity * screen(pixel.uv).r), 1.0, is_light), color.a);
}
