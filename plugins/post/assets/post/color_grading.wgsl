var<uniform> exposure = 1.0;
var<uniform> contrast = 1.0;
var<uniform> saturation = 1.0;
var<uniform> tint = vec4f(1.0);
// One white pixel if there is none.
var lut: texture_2d<f32>;

const MIDDLE_GRAY = 0.18;

fn looked_up(color: vec3f) -> vec3f {
    let size = vec2f(textureDimensions(lut));
    let srgb = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
    let at = srgb * (size.y - 1.0);
    let uv = (at.rg + 0.5) / size + vec2f(floor(at.b) / size.y, 0.0);
    return mix(sample_level(lut, uv, 0.0).rgb, sample_level(lut, uv + vec2f(1.0 / size.y, 0.0), 0.0).rgb, fract(at.b));
}

fn effect(pixel: Pixel) -> vec4f {
    let before = screen(pixel.uv);
    var color = max(before.rgb * exposure * tint.rgb, vec3f(1e-8));
    color = MIDDLE_GRAY * pow(color / MIDDLE_GRAY, vec3f(contrast));
    color = max(mix(vec3f(dot(color, vec3f(0.2126, 0.7152, 0.0722))), color, saturation), vec3f());
    if textureDimensions(lut).y > 1u {
        color = looked_up(clamp(color, vec3f(1e-8), vec3f(1.0)));
    }
    return vec4f(color, before.a);
}
