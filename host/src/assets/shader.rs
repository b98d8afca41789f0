//! Materials written in WGSL. They are checked as they load, so that a game without a device reports errors too.

use std::error::Error;
use std::sync::{Arc, LazyLock};

use kumiki::Asset;
use wgpu::naga::valid::{Capabilities, EntryPointError, ValidationError, ValidationFlags, Validator};
use wgpu::naga::{self, Span};

use super::{Content, Reading};

const FILE_LIMIT: u64 = 256 << 10;
/// Not counting spaces and comments.
const STATEMENT_LIMIT: usize = 2000;
const ELSE_LIMIT: usize = 200;
/// What a material's file is compiled with.
pub const INTERFACE: &str = include_str!("shader.wgsl");
const SHARED_NAMES: [&str; 4] = ["Surface", "material", "image", "material_check"];
/// Calls the function as the renderer will.
const CHECK: &str = "@fragment fn material_check() -> @location(0) vec4f {
    var surface: Surface; surface = material(surface); return surface.color; }";
const PLACEHOLDER: &str = "fn material(surface: Surface) -> Surface {
    var out = surface; out.color = vec4f(1.0, 0.0, 1.0, 1.0); out.emission = vec3f(0.0); return out; }";

#[derive(Debug)]
pub struct Shader {
    /// As messages name it.
    pub file: String,
    /// Defines `material`. Its other names have a suffix, so that they neither meet nor hide those the engine uses.
    pub source: String,
    /// It says `const TRANSPARENT = true;`.
    pub is_transparent: bool,
    /// It may leave holes, so its shadow must run it too.
    pub discards: bool,
}

impl Content for Shader {
    fn load(asset: Asset, files: &mut Reading<'_>) -> Result<Self, String> {
        Self::compile(files.show(asset.path()), &files.text(asset.path(), FILE_LIMIT)?)
    }
}

impl Shader {
    /// The magenta that stands in for a shader that cannot be used. Draw it unlit.
    pub fn placeholder() -> &'static Arc<Self> {
        static SHADER: LazyLock<Arc<Shader>> = LazyLock::new(|| {
            let (file, source) = ("the placeholder".to_owned(), PLACEHOLDER.to_owned());
            Arc::new(Shader { file, source, is_transparent: false, discards: false })
        });
        &SHADER
    }

    fn compile(file: String, text: &str) -> Result<Self, String> {
        let module = check(text).map_err(|(span, cause)| match span {
            Some(span) => {
                let place = span.location(text);
                format!("{file}:{}:{}: {cause}", place.line_number, place.line_position)
            }
            None => cause,
        })?;
        let constants = || module.constants.iter().map(|(_, constant)| constant);
        let is_transparent = constants().any(|constant| {
            let value = &module.global_expressions[constant.init];
            constant.name.as_deref() == Some("TRANSPARENT")
                && matches!(value, naga::Expression::Literal(naga::Literal::Bool(true)))
        });
        let discards = words(text).any(|(_, word)| word == "discard");
        Ok(Self { file, source: with_own_names(text), is_transparent, discards })
    }
}

/// An error comes with its place in `text`, if it has one.
fn check(text: &str) -> Result<naga::Module, (Option<Span>, String)> {
    let is_own = |span: &Span| span.to_range().is_some_and(|range| range.start < text.len());
    let own_part = |span: Span| Span::from(span.to_range().map_or(0..0, |it| it.start..it.end.min(text.len())));
    // An error that is not in the file itself comes from the call to its function.
    let needs_function = || (None, "it needs a complete `fn material(surface: Surface) -> Surface`".to_owned());
    check_chains(text).map_err(|cause| (None, cause))?;
    let module =
        naga::front::wgsl::parse_str(&[text, "\n", INTERFACE, CHECK].concat()).map_err(|error| {
            match error.labels().map(|(span, _)| span).find(is_own) {
                Some(span) => (Some(own_part(span)), error.message().to_owned()),
                None if error.labels().any(|(span, _)| span.is_defined()) => needs_function(),
                None => (None, [error.message()].into_iter().chain(error.notes()).collect::<Vec<_>>().join(": ")),
            }
        })?;
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
        match (error.spans().map(|&(span, _)| span).filter(is_own).last(), error.as_inner()) {
            (None, ValidationError::EntryPoint { source: EntryPointError::Function(_), .. }) => needs_function(),
            (span, cause) => (span.map(own_part), innermost_cause(cause)),
        }
    })?;

    let variables = module.global_variables.iter().filter(|(_, it)| it.space != naga::AddressSpace::Private);
    let bound = variables.map(|(handle, _)| module.global_variables.get_span(handle));
    let foreign =
        bound.chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle))).find(is_own);
    if foreign.is_some() || module.entry_points.len() > 1 {
        let cause = "a material has no bindings, overrides or entry points; use `surface.params` and `image(uv)`";
        return Err((foreign, cause.to_owned()));
    }
    Ok(module)
}

/// naga follows a chain of operators or of `else if` by recursion, and a stack overflow would end the game.
fn check_chains(text: &str) -> Result<(), String> {
    let code: String = code_lines(text).flat_map(str::split_whitespace).collect();
    let is_long = code.split([';', '{', '}']).any(|statement| statement.len() > STATEMENT_LIMIT);
    if is_long || words(text).filter(|&(_, word)| word == "else").count() > ELSE_LIMIT {
        let limits = format!("{STATEMENT_LIMIT} characters in a statement and {ELSE_LIMIT} uses of `else`");
        return Err(format!("it is too intricate: a shader has at most {limits}; simplify it"));
    }
    Ok(())
}

/// The outer causes only say which of naga's numbered parts holds the next.
fn innermost_cause(error: &ValidationError) -> String {
    let causes = std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    let is_number = |word: &str| word.starts_with('[') && word.trim_end_matches([',', ':']).ends_with(']');
    cause.split(' ').map(|word| if is_number(word) { "a value" } else { word }).collect::<Vec<_>>().join(" ")
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.split("//").next())
}

/// The words of WGSL that are not in a line comment, with their offsets.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = code_lines(text).flat_map(|code| code.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    words.filter(|word| !word.is_empty()).map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Puts a suffix on each name that the file declares at its top level, except where it names a field or attribute.
fn with_own_names(text: &str) -> String {
    let (mut own, mut is_field) = (foldhash::HashSet::default(), Vec::new());
    let (mut depth, mut end, mut keyword, mut in_struct) = (0_usize, 0, "", false);
    for (start, word) in words(text) {
        let gap: String = code_lines(&text[end..start]).collect();
        depth = (depth + gap.matches('{').count()).saturating_sub(gap.matches('}').count());
        end = start + word.len();
        if depth == 0 {
            in_struct = keyword == "struct";
            if ["fn", "struct", "const", "alias", "private"].contains(&keyword) && !SHARED_NAMES.contains(&word) {
                own.insert(word);
            }
        }
        let is_declared_field = in_struct && depth > 0 && text[end..].trim_start().starts_with(':');
        is_field.push(is_declared_field || gap.trim_end().ends_with(['.', '@']));
        keyword = word;
    }
    let (mut renamed, mut copied) = (String::new(), 0);
    for ((start, word), _) in words(text).zip(is_field).filter(|&((_, word), is_field)| !is_field && own.contains(word))
    {
        renamed.extend([&text[copied..start], word, "_own"]);
        copied = start + word.len();
    }
    renamed + &text[copied..] + "\n"
}
