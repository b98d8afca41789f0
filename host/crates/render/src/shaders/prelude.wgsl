// What every module of the renderer begins with.

// Each pipeline sets this constant, so the driver can drop unused code. That matters most for a software rasterizer,
// which pays for both sides of a branch.
override FEATURES: u32 = 0u;

fn has(features: u32) -> bool {
    return (FEATURES & features) != 0u;
}

fn to_linear(srgb: vec3f) -> vec3f {
    return select(pow((max(srgb, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}
