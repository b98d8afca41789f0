// From a surface to a pixel: light, tone mapping and fog.

// `position` is in scene space. `facing` is the normal of the geometry itself, which shadows go by.
fn shade(surface: Surface, position: vec3f, facing: vec3f) -> vec4f {
    var color = surface.color.rgb + surface.emission;
    if !has(UNLIT) {
        color = tone_mapped((reflected(surface, position, facing) + surface.emission) * uniforms.exposure, surface);
    }
    if has(FOG) {
        let far = mix(dot(position, uniforms.forward), length(position), uniforms.perspective);
        let thickness = smoothstep(0.0, 1.0, (far - uniforms.fog_start) * uniforms.fog_rate);
        color = mix(saturate(color), uniforms.fog.rgb, thickness * uniforms.fog.a);
    }
    return vec4f(color, surface.color.a);
}

fn reflected(surface: Surface, position: vec3f, facing: vec3f) -> vec3f {
    var sun = uniforms.sun;
    if has(SHADOWED) {
        let turn = uniforms.light_from_scene;
        sun *= sun_visibility(turn * position, turn * facing, dot(uniforms.forward, position));
    }
    var light = from_surroundings(surface) * surface.occlusion + sun * response(surface, uniforms.to_sun);
    if has(LAMPS) {
        for (var index = 0u; index < uniforms.lamp_count; index++) {
            let offset = uniforms.lamps[index].position - position;
            let reach = dot(offset, offset) * uniforms.lamps[index].per_range_squared;
            if reach < 1.0 {
                let share = (1.0 - reach) * (1.0 - reach) / (1.0 + 4.0 * reach);
                light += uniforms.lamps[index].color * share * response(surface, direction_of(offset));
            }
        }
    }
    return light;
}

// How much of a light from one direction reaches the eye: Lambert's law, and GGX with Schlick's Fresnel term.
fn response(surface: Surface, to_light: vec3f) -> vec3f {
    let lit = saturate(dot(surface.normal, to_light));
    if !has(SHINY) {
        return surface.color.rgb * lit;
    }
    let halfway = direction_of(to_light + surface.to_eye);
    let seen = max(dot(surface.normal, surface.to_eye), 1e-3);
    let aligned = saturate(dot(surface.normal, halfway));
    let width = max(surface.roughness * surface.roughness, 0.004);
    let spread = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let unmasked = 0.5 / mix(2.0 * lit * seen + 1e-4, lit + seen, width);
    let glint = spread * spread * unmasked * reflectance(surface, dot(halfway, to_light), 1.0);
    return (surface.color.rgb * (1.0 - surface.metallic) + glint) * lit;
}

fn from_surroundings(surface: Surface) -> vec3f {
    let scattered = surface.color.rgb * uniforms.ambient;
    if !has(SHINY) {
        return scattered;
    }
    let height = reflect(-surface.to_eye, surface.normal).y;
    let poles = mix(uniforms.sky_bottom, uniforms.sky_top, 0.5 + 0.5 * height);
    let mirrored = mix(sky_color(height), mix(poles, uniforms.sky_horizon, 0.3), surface.roughness);
    let share = reflectance(surface, dot(surface.normal, surface.to_eye), 1.0 - surface.roughness);
    return scattered * (1.0 - surface.metallic) + mirrored * share;
}

// What is not metal loses its sheen at roughness 1, so that a matte surface shows exactly its own color.
fn reflectance(surface: Surface, cosine: f32, at_edge: f32) -> vec3f {
    let slant = 1.0 - saturate(cosine);
    let edge = slant * slant * slant * slant * slant * at_edge;
    let sheen = mix(0.04, 1.0, edge) * (1.0 - surface.roughness * surface.roughness);
    return mix(vec3f(sheen), mix(surface.color.rgb, vec3f(1.0), edge), surface.metallic);
}

fn tone_mapped(color: vec3f, surface: Surface) -> vec3f {
    if has(TONE_CLIP) {
        return color;
    }
    if has(TONE_FILMIC) {
        // Krzysztof Narkowicz's fit of the ACES curve.
        let x = color * 0.6;
        return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
    }
    // The shoulder begins above what this very surface shows under ordinary light, which is thus left as it is.
    let knee = clamp(max(1.2 * peak_of(surface.color.rgb), peak_of(surface.emission)), 0.5, 1.0);
    let peak = max(peak_of(color), 1e-6);
    let over = max(peak - knee, 0.0);
    let fitted = min(peak, knee) + (1.0 - knee) * over / (over + 1.0 - knee + 1e-6);
    let glare = max(peak - 1.25, 0.0);
    return mix(color * (fitted / peak), vec3f(fitted), glare * glare / (glare * glare + 36.0));
}

fn peak_of(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}
