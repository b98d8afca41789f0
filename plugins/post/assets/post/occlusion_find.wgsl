// How much of the space above each surface is taken by what is near it. Red is that share, and green the depth.

var<uniform> radius = 0.6;
var<uniform> max_distance = 60.0;

const TAPS = 12.0;

// Toward the neighbor that is on the same surface.
fn tangent(uv: vec2f, step: vec2f, own: vec3f) -> vec3f {
    let after = view_position(uv + step) - own;
    let before = own - view_position(uv - step);
    let is_after = (abs(after.z) < abs(before.z) && all(uv + step < vec2f(1.0))) || any(uv < step);
    return select(before, after, is_after);
}

fn effect(pixel: Pixel) -> vec4f {
    let step = 1.0 / screen_size();
    let uv = (floor(pixel.uv / step - 0.25) + 0.5) * step;
    let own = view_position(uv);
    if -own.z >= max_distance {
        return vec4f(0.0, max_distance, 0.0, 1.0);
    }
    let across = tangent(uv, vec2f(step.x, 0.0), own);
    let normal = normalize(cross(tangent(uv, vec2f(0.0, step.y), own), across));
    let reach = min(radius / view_size(-own.z).y, 0.15) * screen_size().y * step;
    // Each pixel of a block of 4 by 4 turns the spiral differently, and the blur averages such a block.
    let cell = vec2u(pixel.uv * pixel.size) & vec2u(3u);
    let turn = f32((cell.x + cell.y * 4u) * 7u % 16u) / 16.0;
    var sum = 0.0;
    for (var tap = 0.0; tap < TAPS; tap += 1.0) {
        let angle = tap * 2.4 + turn * radians(360.0);
        let offset = view_position(uv + vec2f(cos(angle), sin(angle)) * reach * (tap + fract(turn * 3.0) + 0.3) / TAPS) - own;
        let far = length(offset) + 1e-5;
        sum += max(dot(normal, offset) / far - 0.15, 0.0) * saturate(2.0 - far / radius);
    }
    return vec4f(sum / TAPS * saturate(4.0 + 4.0 * own.z / max_distance), -own.z, 0.0, 1.0);
}
