//! Validates a shader with naga.

use std::error::Error;

use naga::valid::{Capabilities, EntryPointError, ValidationError, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, ImageDimension, Scalar, ScalarKind, Span, TypeInner};

use super::ShaderKind;

/// An error, and its span in the file if it has one.
pub type Mistake = (Option<Span>, String);

pub fn width_of(module: &naga::Module, name: String) -> Result<(String, usize), Mistake> {
    let found = module.global_variables.iter().find(|(_, it)| it.name.as_ref() == Some(&name));
    match found.map(|(_, variable)| &module.types[variable.ty].inner) {
        Some(&TypeInner::Scalar(Scalar::F32)) => Ok((name, 1)),
        Some(&TypeInner::Vector { size, scalar: Scalar::F32 }) => Ok((name, size as usize)),
        _ => {
            let span = found.map(|(handle, _)| module.global_variables.get_span(handle));
            Err((span, format!("`{name}` must be an `f32`, a `vec2f`, a `vec3f` or a `vec4f`")))
        }
    }
}

/// Parses and validates the shader, with entry points that call it as the renderer will.
pub fn check(
    text: &str,
    interface: &str,
    kind: ShaderKind,
    moves: bool,
    images: &[String],
) -> Result<naga::Module, Mistake> {
    let fragment = match kind {
        ShaderKind::Material => "var input: Surface; input = material(input); return input.color;",
        ShaderKind::Effect => "var input: Pixel; return effect(input);",
    };
    let vertex = if moves { "var input: Vertex; input = vertex(input);" } else { "" };
    let whole = format!(
        "{text}\n{interface}@fragment fn check_fragment_stage() -> @location(0) vec4f {{ {fragment} }}
        @vertex fn check_vertex_stage() -> @builtin(position) vec4f {{ {vertex} return vec4f(); }}"
    );
    let is_in_file = |span: &Span| span.to_range().is_some_and(|range| range.start < text.len());
    let clamp_to_file = |span: Span| Span::from(span.to_range().map_or(0..0, |it| it.start..it.end.min(text.len())));
    // An error outside the file itself comes from one of those calls.
    let needs_function = || {
        let vertex = if moves { ", and `fn vertex(vertex: Vertex) -> Vertex`" } else { "" };
        (None, format!("it is taken to be {}{vertex}", kind.requirement()))
    };
    let module = naga::front::wgsl::parse_str(&whole).map_err(|error| {
        match error.labels().map(|(span, _)| span).find(is_in_file) {
            Some(span) => (Some(clamp_to_file(span)), error.message().to_owned()),
            None if error.labels().any(|(span, _)| span.is_defined()) => needs_function(),
            None => (None, [error.message()].into_iter().chain(error.notes()).collect::<Vec<_>>().join(": ")),
        }
    })?;
    let is_image = |variable: &naga::GlobalVariable| {
        let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        module.types[variable.ty].inner == TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class }
            && variable.name.as_ref().is_some_and(|name| images.contains(name))
    };
    let variables = module.global_variables.iter().filter(|(_, it)| it.space != AddressSpace::Private && !is_image(it));
    let bound = variables.map(|(handle, _)| module.global_variables.get_span(handle));
    let foreign =
        bound.chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle))).find(is_in_file);
    if foreign.is_some() || module.entry_points.len() > 2 {
        let cause = "a shader has no bindings, overrides or entry points; \
                     declare `var<uniform> speed = 1.0;` or `var noise: texture_2d<f32>;`";
        return Err((foreign, cause.to_owned()));
    }
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
        match (error.spans().map(|&(span, _)| span).filter(is_in_file).last(), error.as_inner()) {
            (None, ValidationError::EntryPoint { source: EntryPointError::Function(_), .. }) => needs_function(),
            (_, ValidationError::EntryPoint { source: EntryPointError::ForbiddenStageOperations, .. }) => {
                let cause = "it uses an operation of another shader stage; \
                             `vertex` cannot use `sample`, `image`, `discard` or derivatives, but can use `sample_level`";
                (None, cause.to_owned())
            }
            (span, cause) => (span.map(clamp_to_file), innermost_cause(cause)),
        }
    })?;
    Ok(module)
}

/// The outer errors only give the naga handles of the items that contain the cause.
fn innermost_cause(error: &ValidationError) -> String {
    let causes = std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    let is_number = |word: &str| word.starts_with('[') && word.trim_end_matches([',', ':']).ends_with(']');
    cause.split(' ').map(|word| if is_number(word) { "a value" } else { word }).collect::<Vec<_>>().join(" ")
}
