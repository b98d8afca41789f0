// Shades a surface: lighting, tone mapping and fog.

@group(1) @binding(3) var reflections: texture_2d_array<f32>;
@group(1) @binding(4) var reflection_sampler: sampler;

// `position` is in scene space. `face_normal` is the geometric normal, which is used for shadows.
fn shade(surface: Surface, position: vec3f, face_normal: vec3f) -> vec4f {
    var color = surface.color.rgb + surface.emission;
    if !has(UNLIT) {
        color = exposed(lighting(surface, position, face_normal) + surface.emission, surface);
    }
    var alpha = surface.color.a;
    if has(FOG) {
        let fog_distance = mix(dot(position, uniforms.forward), length(position), uniforms.perspective);
        let fog_amount = smoothstep(0.0, 1.0, (fog_distance - uniforms.fog_start) * uniforms.fog_rate) * uniforms.fog.a;
        if has(PREMULTIPLIED) {
            // What is behind has the fog's color already.
            alpha *= 1.0 - fog_amount;
        } else {
            color = mix(select(saturate(color), color, has(HDR)), uniforms.fog.rgb, fog_amount);
        }
    }
    return vec4f(color * select(1.0, alpha, has(PREMULTIPLIED)), alpha);
}

fn exposed(radiance: vec3f, surface: Surface) -> vec3f {
    let light = radiance * uniforms.exposure;
    var color = tone_mapped(light, surface);
    if has(HDR) && !has(TONE_CLIP) {
        // Light well beyond white stays in the picture, for effects such as bloom.
        color += max(light - 1.25, vec3f(0.0));
    }
    return color;
}

fn lighting(surface: Surface, position: vec3f, face_normal: vec3f) -> vec3f {
    var sun = uniforms.sun;
    if has(SHADOWED) {
        let to_light_space = uniforms.light_from_scene;
        sun *= sun_visibility(to_light_space * position, to_light_space * face_normal, dot(uniforms.forward, position));
    }
    var light = ambient_light(surface, position, face_normal) * surface.occlusion + sun * direct_light(surface, uniforms.to_sun);
    if has(POINT_LIGHTS) {
        let cluster = cluster_at(position);
        let end = cluster_number(cluster + 1u);
        for (var entry = cluster_number(cluster); entry < end; entry++) {
            let start = cluster_number(entry);
            let place = data[start];
            let offset = place.xyz - position;
            let distance_squared = dot(offset, offset) / (place.w * place.w);
            if distance_squared < 1.0 {
                let color = data[start + 1u];
                let to_light = safe_normalize(offset);
                let cone = saturate(dot(data[start + 2u], vec4f(-to_light, 1.0)));
                let fade = cone * (1.0 - distance_squared);
                let weight = fade * fade / (1.0 + 4.0 * distance_squared) * light_visibility(-offset, face_normal, place.w, color.w);
                light += color.rgb * weight * direct_light(surface, to_light);
            }
        }
    }
    return light;
}

fn cluster_at(position: vec3f) -> u32 {
    let clip = uniforms.clip_from_scene * vec4f(position, 1.0);
    let slice = sqrt(saturate((dot(position, uniforms.forward) - uniforms.slices_start) * uniforms.slices_rate));
    let grid = uniforms.cluster_grid;
    let cell = min(vec3u(saturate(vec3f(clip.xy / clip.w * 0.5 + 0.5, slice)) * vec3f(grid)), grid - 1u);
    return (cell.z * grid.y + cell.y) * grid.x + cell.x;
}

fn cluster_number(index: u32) -> u32 {
    return u32(data[uniforms.clusters_start + index / 4u][index % 4u]);
}

// How much of a light from one direction reaches the eye: Lambert's law, and GGX with Schlick's Fresnel term.
fn direct_light(surface: Surface, to_light: vec3f) -> vec3f {
    let n_dot_l = saturate(dot(surface.normal, to_light));
    if !has(SPECULAR) {
        return surface.color.rgb * n_dot_l;
    }
    let halfway = safe_normalize(to_light + surface.to_eye);
    let n_dot_v = max(dot(surface.normal, surface.to_eye), 1e-3);
    let n_dot_h = saturate(dot(surface.normal, halfway));
    let alpha = max(surface.roughness * surface.roughness, 0.004);
    let ggx = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let visibility = 0.5 / mix(2.0 * n_dot_l * n_dot_v + 1e-4, n_dot_l + n_dot_v, alpha);
    let specular = ggx * ggx * visibility * fresnel(surface, dot(halfway, to_light), 1.0);
    return (surface.color.rgb * (1.0 - surface.metallic) + specular) * n_dot_l;
}

fn ambient_light(surface: Surface, position: vec3f, face_normal: vec3f) -> vec3f {
    let mirrored = reflect(-surface.to_eye, surface.normal);
    let poles = mix(uniforms.sky_bottom, uniforms.sky_top, 0.5 + 0.5 * mirrored.y);
    var reflection = mix(sky_color(mirrored.y), mix(poles, uniforms.sky_horizon, 0.3), surface.roughness);
    var diffuse = uniforms.ambient;
    if has(ENVIRONMENT) {
        for (var start = uniforms.environments.x; start < uniforms.environments.y; start += 5u) {
            let rows = rows_at(start);
            let extent = data[start + 3u];
            // Outside the box, measure from a step off the surface: a wall's inner face is then in its room, and its
            // outer face is not.
            let step = min(10.0 * distance_to_box(position, rows, extent.xyz), extent.w);
            let weight = saturate(1.0 - distance_to_box(position + face_normal * step, rows, extent.xyz) / extent.w);
            if weight > 0.0 {
                let light = data[start + 4u];
                diffuse = mix(diffuse, environment_light(light, vec4f(surface.normal, 0.0) * rows, 1.0), weight);
                if has(SPECULAR) {
                    let seen = environment_light(light, vec4f(mirrored, 0.0) * rows, surface.roughness);
                    reflection = mix(reflection, seen, weight);
                }
            }
        }
    }
    if !has(SPECULAR) {
        return surface.color.rgb * diffuse;
    }
    let weight = fresnel(surface, dot(surface.normal, surface.to_eye), 1.0 - surface.roughness);
    return surface.color.rgb * diffuse * (1.0 - surface.metallic) + reflection * weight;
}

fn distance_to_box(point: vec3f, rows: Rows, half_size: vec3f) -> f32 {
    return length(max(abs(vec4f(point, 1.0) * rows) - half_size, vec3f(0.0)));
}

// `light` is a color, and a layer of `reflections` or −1.
fn environment_light(light: vec4f, direction: vec3f, roughness: f32) -> vec3f {
    if light.w < 0.0 {
        return light.rgb;
    }
    let level = roughness * f32(textureNumLevels(reflections) - 1u);
    return light.rgb * textureSampleLevel(reflections, reflection_sampler, panorama_uv(direction), i32(light.w), level).rgb;
}

// A dielectric has no specular reflection at roughness 1, so that a matte surface shows exactly its own color.
fn fresnel(surface: Surface, cosine: f32, at_edge: f32) -> vec3f {
    let grazing = 1.0 - saturate(cosine);
    let edge = grazing * grazing * grazing * grazing * grazing * at_edge;
    let dielectric = mix(0.04, 1.0, edge) * (1.0 - surface.roughness * surface.roughness);
    return mix(vec3f(dielectric), mix(surface.color.rgb, vec3f(1.0), edge), surface.metallic);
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
    // The shoulder starts above this surface's color under ordinary light, so that color is left unchanged.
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
