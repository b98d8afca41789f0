var<uniform> intensity = 0.8;
var<uniform> start = 0.4;
var<uniform> color = vec4f(0.0, 0.0, 0.0, 1.0);

fn effect(pixel: Pixel) -> vec4f {
    let outward = length(pixel.uv - 0.5) * sqrt(2.0);
    let amount = smoothstep(min(start, 0.999), 1.0, outward) * saturate(intensity) * color.a;
    let before = screen(pixel.uv);
    return vec4f(mix(before.rgb, color.rgb * before.a, amount), before.a);
}
