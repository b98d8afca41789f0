//! Material shaders in WGSL. They are validated on load, so errors are reported even without a graphics device.

use std::error::Error;
use std::sync::{Arc, LazyLock};

use kumiki::Asset;
use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::{Diagnostic, Result, diagnostic};
use naga::Span;
use naga::valid::{Capabilities, EntryPointError, ValidationError, ValidationFlags, Validator};

const FILE_LIMIT: u64 = 256 << 10;
/// In characters, not counting whitespace and comments.
const STATEMENT_LIMIT: usize = 2000;
const ELSE_LIMIT: usize = 200;
/// The declarations that every material shader is compiled with.
pub const INTERFACE: &str = include_str!("shader.wgsl");
const UNMANGLED_NAMES: [&str; 4] = ["Surface", "material", "image", "material_check"];
/// An entry point that calls `material` as the renderer will.
const CHECK: &str = "@fragment fn material_check() -> @location(0) vec4f {
    var surface: Surface; surface = material(surface); return surface.color; }";
const PLACEHOLDER: &str = "fn material(surface: Surface) -> Surface {
    var out = surface; out.color = vec4f(1.0, 0.0, 1.0, 1.0); out.emission = vec3f(0.0); return out; }";

#[derive(Debug)]
pub struct Shader {
    /// The path to show in messages.
    pub file: String,
    /// Defines `material`. Its other top-level names get a suffix, so that they cannot clash with or shadow the
    /// engine's.
    pub source: String,
    /// Whether the shader declares `const TRANSPARENT = true;`.
    pub is_transparent: bool,
    /// Whether the shader uses `discard`, in which case the shadow pass must run it too.
    pub discards: bool,
}

impl AssetData for Shader {
    fn load(asset: Asset, cx: &mut LoadContext<'_>) -> Result<Self> {
        Self::compile(cx.display_path(asset.path()), &cx.read_text(asset.path(), FILE_LIMIT)?)
    }
}

impl Shader {
    /// The magenta shader that replaces one that cannot be used. Draw it unlit.
    pub fn placeholder() -> &'static Arc<Self> {
        static SHADER: LazyLock<Arc<Shader>> = LazyLock::new(|| {
            let (file, source) = ("the placeholder".to_owned(), PLACEHOLDER.to_owned());
            Arc::new(Shader { file, source, is_transparent: false, discards: false })
        });
        &SHADER
    }

    fn compile(file: String, text: &str) -> Result<Self> {
        let code = without_comments(text);
        check_complexity(&code)?;
        let module = check(text).map_err(|(span, cause)| match span {
            Some(span) => {
                let place = span.location(text);
                Diagnostic::new(cause).at(&file, place.line_number as usize).column(place.line_position as usize)
            }
            None => Diagnostic::new(cause),
        })?;
        let constants = || module.constants.iter().map(|(_, constant)| constant);
        let is_transparent = constants().any(|constant| {
            let value = &module.global_expressions[constant.init];
            constant.name.as_deref() == Some("TRANSPARENT")
                && matches!(value, naga::Expression::Literal(naga::Literal::Bool(true)))
        });
        let discards = words(&code).any(|(_, word)| word == "discard");
        Ok(Self { file, source: mangle_names(&code), is_transparent, discards })
    }
}

/// Parses and validates the shader. An error includes its span in `text`, if it has one.
fn check(text: &str) -> Result<naga::Module, (Option<Span>, String)> {
    let is_in_file = |span: &Span| span.to_range().is_some_and(|range| range.start < text.len());
    let clamp_to_file = |span: Span| Span::from(span.to_range().map_or(0..0, |it| it.start..it.end.min(text.len())));
    // An error outside the file itself comes from the call to `material`.
    let needs_function = || (None, "it needs a complete `fn material(surface: Surface) -> Surface`".to_owned());
    let module =
        naga::front::wgsl::parse_str(&[text, "\n", INTERFACE, CHECK].concat()).map_err(|error| {
            match error.labels().map(|(span, _)| span).find(is_in_file) {
                Some(span) => (Some(clamp_to_file(span)), error.message().to_owned()),
                None if error.labels().any(|(span, _)| span.is_defined()) => needs_function(),
                None => (None, [error.message()].into_iter().chain(error.notes()).collect::<Vec<_>>().join(": ")),
            }
        })?;
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
        match (error.spans().map(|&(span, _)| span).filter(is_in_file).last(), error.as_inner()) {
            (None, ValidationError::EntryPoint { source: EntryPointError::Function(_), .. }) => needs_function(),
            (span, cause) => (span.map(clamp_to_file), innermost_cause(cause)),
        }
    })?;

    let variables = module.global_variables.iter().filter(|(_, it)| it.space != naga::AddressSpace::Private);
    let bound = variables.map(|(handle, _)| module.global_variables.get_span(handle));
    let foreign =
        bound.chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle))).find(is_in_file);
    if foreign.is_some() || module.entry_points.len() > 1 {
        let cause = "a material has no bindings, overrides or entry points; use `surface.params` and `image(uv)`";
        return Err((foreign, cause.to_owned()));
    }
    Ok(module)
}

/// naga recurses on chains of operators or of `else if`, and a stack overflow would abort the game.
fn check_complexity(code: &str) -> Result<()> {
    let dense: String = code.split_whitespace().collect();
    let is_long = dense.split([';', '{', '}']).any(|statement| statement.len() > STATEMENT_LIMIT);
    if is_long || words(code).filter(|&(_, word)| word == "else").count() > ELSE_LIMIT {
        let limits = format!("{STATEMENT_LIMIT} characters in a statement and {ELSE_LIMIT} uses of `else`");
        return Err(diagnostic!("it is too complex: a shader has at most {limits}").help("simplify it"));
    }
    Ok(())
}

/// The outer errors only give the naga handles of the items that contain the cause.
fn innermost_cause(error: &ValidationError) -> String {
    let causes = std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    let is_number = |word: &str| word.starts_with('[') && word.trim_end_matches([',', ':']).ends_with(']');
    cause.split(' ').map(|word| if is_number(word) { "a value" } else { word }).collect::<Vec<_>>().join(" ")
}

/// Replaces comments with spaces, and preserves line numbers. WGSL's block comments nest.
fn without_comments(text: &str) -> String {
    const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let (mut code, mut rest, mut depth) = (String::new(), text, 0_usize);
    while let Some(character) = rest.chars().next() {
        let (length, kept) = match rest.get(..2) {
            Some("//") if depth == 0 => (rest.find(LINE_BREAKS).unwrap_or(rest.len()), ' '),
            Some("/*") => {
                depth += 1;
                (2, ' ')
            }
            Some("*/") if depth > 0 => {
                depth -= 1;
                (2, ' ')
            }
            _ => (character.len_utf8(), if depth == 0 || character == '\n' { character } else { ' ' }),
        };
        code.push(kept);
        rest = &rest[length..];
    }
    code
}

/// The identifiers, keywords and numbers in the code, each with its byte offset.
fn words(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = code.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| !word.is_empty()).map(move |word| (word.as_ptr().addr() - code.as_ptr().addr(), word))
}

/// Puts a suffix on each name that the file declares at its top level, except where it names a field or attribute.
fn mangle_names(code: &str) -> String {
    let (mut declared, mut is_field) = (foldhash::HashSet::default(), Vec::new());
    let (mut depth, mut end, mut keyword, mut in_struct) = (0_usize, 0, "", false);
    for (start, word) in words(code) {
        let gap = &code[end..start];
        depth = (depth + gap.matches('{').count()).saturating_sub(gap.matches('}').count());
        end = start + word.len();
        if depth == 0 {
            in_struct = keyword == "struct";
            if ["fn", "struct", "const", "alias", "private"].contains(&keyword) && !UNMANGLED_NAMES.contains(&word) {
                declared.insert(word);
            }
        }
        let is_declared_field = in_struct && depth > 0 && code[end..].trim_start().starts_with(':');
        is_field.push(is_declared_field || gap.trim_end().ends_with(['.', '@']));
        keyword = word;
    }
    let (mut renamed, mut copied) = (String::new(), 0);
    for ((start, word), _) in
        words(code).zip(is_field).filter(|&((_, word), is_field)| !is_field && declared.contains(word))
    {
        renamed.extend([&code[copied..start], word, "_own"]);
        copied = start + word.len();
    }
    renamed + &code[copied..] + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compile(before: &str, body: &str) -> Result<Shader> {
        let text =
            format!("{before}\nfn material(surface: Surface) -> Surface {{ var out = surface; {body} return out; }}");
        Shader::compile("it.wgsl".to_owned(), &text)
    }

    #[test]
    fn block_comments_neither_declare_names_nor_hide_them() {
        let before = "/* fn mix /* discard */ { // */ fn shade(t: f32) -> f32 { return mix(0.0, 1.0, t); }";
        let shader = compile(before, "out.roughness = shade(0.5);").unwrap();
        let named = words(&shader.source).map(|(_, word)| word);
        let named: Vec<&str> = named.filter(|word| word.starts_with("shade") || word.starts_with("mix")).collect();
        assert_eq!(named, ["shade_own", "mix", "shade_own"]);
        assert!(!shader.discards);
    }

    #[test]
    fn block_comments_neither_lengthen_a_statement_nor_end_it() {
        compile(&format!("/* {} */", "else ".repeat(STATEMENT_LIMIT)), "").unwrap();
        let chain = format!("out.time = {}1.0;", "out.time + /* ; */ ".repeat(STATEMENT_LIMIT));
        assert!(compile("", &chain).unwrap_err().to_string().contains("too complex"));
    }
}
