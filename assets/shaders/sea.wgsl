// Slow bands of light on a flat sea.
fn material(surface: Surface) -> Surface {
    var out = surface;
    let at = surface.position.xz * 0.35;
    let drift = surface.time * 0.7;
    let swell = sin(at.x + drift + 1.6 * sin(at.y * 0.8)) * sin(at.y * 1.3 - drift + 1.4 * sin(at.x * 0.6));
    let crest = smoothstep(0.72, 0.8, swell);
    out.color = vec4f(mix(surface.color.rgb * (1.0 + 0.12 * swell), vec3f(0.75, 0.8, 0.95), 0.3 * crest), 1.0);
    return out;
}
