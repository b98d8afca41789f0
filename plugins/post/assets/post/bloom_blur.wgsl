// Blurs along one axis, with a narrow core and a wide tail.

var<uniform> direction = vec2f(1.0, 0.0);
var<uniform> radius = 0.1;

fn effect(pixel: Pixel) -> vec4f {
    let reach = max(radius * pixel.size.y, 1.0);
    let taps = min(ceil(reach), 32.0);
    var sum = vec4f();
    for (var tap = -taps; tap <= taps; tap += 1.0) {
        let along = tap / taps;
        let weight = exp(-32.0 * along * along) + 0.4 * (exp(-4.0 * along * along) - exp(-4.0));
        sum += vec4f(screen(pixel.uv + direction * along * reach / pixel.size).rgb, 1.0) * weight;
    }
    return sum / sum.a;
}
