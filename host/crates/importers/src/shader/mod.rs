//! Materials and post effects in WGSL. They are validated on load, so errors are reported even without a graphics
//! device.

mod params;
mod text;
mod validation;

use std::sync::{Arc, LazyLock};

use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::{Diagnostic, Result, diagnostic};
use text::{Declaration, check_complexity, declarations, mangle_names, with_suffix, without_comments, words};
use validation::{Mistake, check, width_of};

const FILE_LIMIT: u64 = 256 << 10;
pub const VALUE_LIMIT: usize = 16;
pub const IMAGE_LIMIT: usize = 4;
/// A shader may have items of its own by these names, which then hide the engine's.
const OPTIONAL_NAMES: [&str; 4] = ["Vertex", "sample", "sample_level", "material_sampler"];
const NO_MATERIAL: &str = "fn material(surface: Surface) -> Surface { return surface; }\n";
const PLACEHOLDER: &str = "fn material(surface: Surface) -> Surface {
    var out = surface; out.color = vec4f(1.0, 0.0, 1.0, 1.0); out.emission = vec3f(0.0); return out; }";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderKind {
    Material,
    Effect,
}

impl ShaderKind {
    fn interface(self) -> &'static str {
        match self {
            Self::Material => concat!(include_str!("images.wgsl"), include_str!("material.wgsl")),
            Self::Effect => concat!(include_str!("images.wgsl"), include_str!("effect.wgsl")),
        }
    }

    fn requirement(self) -> &'static str {
        match self {
            Self::Material => "a material, so it needs a complete `fn material(surface: Surface) -> Surface`",
            Self::Effect => "a post effect, so it needs a complete `fn effect(pixel: Pixel) -> vec4f`",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Shader {
    /// The path to show in messages.
    pub file: String,
    pub kind: ShaderKind,
    /// Defines the interface, `read_values`, and either `material` and `move_vertex`, or `effect_own`. It needs
    /// `data_row`. The file's other top-level names get a suffix, so that they cannot clash with or shadow the engine's.
    pub source: String,
    /// Whether the shader declares `const TRANSPARENT = true;`.
    pub is_transparent: bool,
    /// Whether the shader uses `discard`, in which case the shadow pass must run it too.
    pub discards: bool,
    pub moves_vertices: bool,
    /// The name of each `var<uniform>`, and how many numbers it has.
    pub values: Vec<(String, usize)>,
    /// The names of its textures, in binding order.
    pub images: Vec<String>,
}

impl AssetData for Shader {
    const NOUN: &str = "a shader";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        Self::compile(cx.display_path(path), &cx.read_text(path, FILE_LIMIT)?)
    }
}

impl Shader {
    /// The magenta shader that replaces one that cannot be used. Draw it unlit.
    pub fn placeholder() -> &'static Arc<Self> {
        static SHADER: LazyLock<Arc<Shader>> = LazyLock::new(|| Shader::builtin(PLACEHOLDER));
        &SHADER
    }

    /// The shader that changes nothing.
    pub fn identity(kind: ShaderKind) -> &'static Arc<Self> {
        static SHADERS: LazyLock<[Arc<Shader>; 2]> = LazyLock::new(|| {
            [NO_MATERIAL, "fn effect(pixel: Pixel) -> vec4f { return saturate(screen(pixel.uv)); }"]
                .map(Shader::builtin)
        });
        &SHADERS[kind as usize]
    }

    fn builtin(text: &str) -> Arc<Self> {
        Arc::new(Self::compile("the engine's shader".to_owned(), text).expect("the engine's shaders are valid"))
    }

    fn compile(file: String, text: &str) -> Result<Self> {
        let written = without_comments(text);
        check_complexity(&written)?;
        let declared = declarations(&written);
        let has = |keyword: &str, name: &str| declared.iter().any(|it| (it.keyword, it.name) == (keyword, name));
        let kind =
            if has("fn", "effect") && !has("fn", "material") { ShaderKind::Effect } else { ShaderKind::Material };
        let moves_vertices = kind == ShaderKind::Material
            && has("fn", "vertex")
            && !declared.iter().any(|it| it.name == "Vertex")
            && (!has("fn", "material") || words(&written).any(|(_, word)| word == "Vertex"));
        let Bound { code, values, images } = bind(&written, &declared)?;
        let defaults = if moves_vertices && !has("fn", "material") { NO_MATERIAL } else { "" };

        let is_shadowed = |name: &str| OPTIONAL_NAMES.contains(&name) && declared.iter().any(|it| it.name == name);
        let interface =
            with_suffix(kind.interface(), words(kind.interface()).filter(|&(_, word)| is_shadowed(word)), "_hidden");
        let locate = |(span, cause): Mistake| match span.map(|span| span.location(&code)) {
            Some(at) => Diagnostic::new(cause).at(&file, at.line_number as usize).column(at.line_position as usize),
            None => Diagnostic::new(cause),
        };
        let module = check(&code, &[&interface, defaults].concat(), kind, moves_vertices, &images).map_err(locate)?;
        let values =
            values.into_iter().map(|name| width_of(&module, name).map_err(locate)).collect::<Result<Vec<_>>>()?;

        let is_transparent = module.constants.iter().any(|(_, constant)| {
            let value = &module.global_expressions[constant.init];
            constant.name.as_deref() == Some("TRANSPARENT")
                && matches!(value, naga::Expression::Literal(naga::Literal::Bool(true)))
        });
        let adapter = match (kind, moves_vertices) {
            (ShaderKind::Effect, _) => "",
            (_, true) => "fn move_vertex(vertex: Vertex) -> Vertex { return vertex_own(vertex); }\n",
            (_, false) => "fn move_vertex(vertex: Vertex) -> Vertex { return vertex; }\n",
        };
        let source = [&mangle_names(&code), defaults, adapter, &Self::value_reader(&values), kind.interface()].concat();
        let discards = words(&code).any(|(_, word)| word == "discard");
        Ok(Self { file, kind, source, is_transparent, discards, moves_vertices, values, images })
    }
}

/// The code with its named values made private variables, and with a binding on each of its images.
struct Bound {
    code: String,
    values: Vec<String>,
    images: Vec<String>,
}

fn bind(written: &str, declared: &[Declaration<'_>]) -> Result<Bound> {
    let (mut bound, mut copied) = (Bound { code: String::new(), values: Vec::new(), images: Vec::new() }, 0);
    for &Declaration { keyword, keyword_offset, name } in declared {
        // One that has a binding of its own is refused later.
        let has_attribute = written[..keyword_offset]
            .trim_end()
            .trim_end_matches('<')
            .trim_end_matches("var")
            .trim_end()
            .ends_with(')');
        let replacement = match keyword {
            _ if has_attribute => continue,
            "uniform" => {
                bound.values.push(name.to_owned());
                "private".to_owned()
            }
            "var" => {
                bound.images.push(name.to_owned());
                format!("@group(3) @binding({}) var", bound.images.len() + 1)
            }
            _ => continue,
        };
        bound.code.extend([&written[copied..keyword_offset], &replacement]);
        copied = keyword_offset + keyword.len();
    }
    bound.code.push_str(&written[copied..]);
    match bound.values.len() <= VALUE_LIMIT && bound.images.len() <= IMAGE_LIMIT {
        true => Ok(bound),
        false => Err(diagnostic!("a shader has at most {VALUE_LIMIT} `var<uniform>`s and {IMAGE_LIMIT} textures")),
    }
}

#[cfg(test)]
mod tests {
    use super::text::STATEMENT_LIMIT;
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
        let named = words(&shader.source[..shader.source.find("move_vertex").unwrap()]).map(|(_, word)| word);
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
