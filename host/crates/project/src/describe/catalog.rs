//! Gives each struct and enum of a library a unique Rust name, and formats types as Rust source.

use std::sync::LazyLock;

use kumiki::abi::manifest::{Manifest, ServiceRole};
use kumiki::value::{Kind, Schema, Value};
use kumiki_world::values::value_of;

use super::names::{Scope, camel_case, unprefixed};
use super::shape::Shape;

/// The bindings rely on these names, and so does any code around them.
const STANDARD_NAMES: &str = "Box Clone Copy Debug Default Drop Eq Err From Hash Into Iterator None Ok Option Ord \
    PartialEq PartialOrd Result Send Sized Some String Sync Vec";

/// A nested type with one of these names would shadow the prelude's type in the code that it is pasted into.
const PRELUDE_NAMES: &str = "\
    Align AmbientLight Anchor Animation Asset At Behavior Button Camera Circle Clicked Clip Co Color Context \
    Coroutine CoroutineHeld IndexMap IndexSet Loaded Saved Transient Blend ImageData Import InputButton Job JobHandle \
    MeshData MeshInstance ModelData ModelPart PostEffect PrefabData PrefabObject RenderGroups ShaderParams SoundData \
    Blocker ClipRect Opacity Parallax SortByY AnimationEvent AnimationLayer BonePose SoundEmitter SoundListener SpotLight ModelNode ModelRoot Environment Editor Panel Gizmo SpriteInstance Value \
    DebugLine Draw Ease Error ErrorKind EulerRot Field First Fog Fx IVec2 IVec3 Key Layer LayerSettings \
    Line Mat3 Mat4 Material Mesh Model MouseButton Object PadButton Place PointLight Projection Quat Query Ray \
    ReadContext Rectangle Shape Sky Sound SoundGroup Space Sprite SpriteAnimation Sun Text ToneCurve ToneMapping \
    Transform UVec2 UVec3 Vec2 Vec3 Vec4 VerticalAlign Voice With Without";

const GLAM_ARRAYS: &str = "IVec2 IVec3 IVec4 Mat2 Mat3 Mat4 UVec2 UVec3 UVec4 Vec2 Vec3 Vec4";

/// The engine's built-in structs and enums, which every plugin already has, with their defaults.
static ENGINE_TYPES: LazyLock<Vec<(Schema, Value)>> = LazyLock::new(|| {
    use kumiki::abi::controls::{PlayerBindings, PlayerGraphics};
    use kumiki::*;
    macro_rules! schemas {
        ($($name:ident)*) => { vec![$((Schema::of::<$name>(), value_of(&$name::default()))),*] };
    }
    schemas!(
        Align AmbientLight Anchor Animation At Button Camera Circle Clicked Coroutine CoroutineHeld Loaded Saved Transient
        Blocker ClipRect Opacity Parallax SortByY AnimationEvent AnimationLayer BonePose SoundEmitter SoundListener SpotLight ModelNode ModelRoot Environment
        PlayerBindings PlayerGraphics Quality Blend Ease FadingClip Fog HanForms InputButton JobHandle Key LayerSettings MouseButton PadButton PostEffect RenderGroups ShaderParams
        Line Material Mesh Model Place PointLight Projection Rectangle Shape Sky Sound SoundGroup Space Sprite
        SpriteAnimation Sun Text ToneCurve ToneMapping Transform VerticalAlign Voice
    )
});

/// Which kinds of map a type can be the key of. Each level includes the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeySupport {
    Nothing,
    Hashed,
    Ordered,
}

pub struct Entry<'a> {
    pub shape: Shape<'a>,
    pub ident: String,
}

pub struct Catalog<'a> {
    /// The library's own types in the manifest's order, and then those that only occur nested in others.
    entries: Vec<Entry<'a>>,
    own_count: usize,
    scope: Scope,
    plugin: String,
    /// Whether types are written with their full paths, so that they need no `use`.
    with_paths: bool,
}

impl<'a> Catalog<'a> {
    /// Collects the library's own types, and all types nested in them or in its services.
    pub fn new(manifest: &'a Manifest, with_paths: bool) -> Self {
        let plugin = camel_case(&manifest.name, "Plugin");
        let mut catalog = Self { entries: Vec::new(), own_count: 0, scope: Scope::default(), plugin, with_paths };
        let own = || manifest.types.iter().filter(|info| !info.is_view);
        for info in own() {
            catalog.enter(Shape::root(&info.schema), unprefixed(&info.name), &[STANDARD_NAMES]);
            catalog.own_count += 1;
        }
        own().for_each(|info| catalog.add_parts(Shape::root(&info.schema)));
        for service in
            manifest.services.iter().filter(|service| !service.is_view && service.role == ServiceRole::Plugins)
        {
            catalog.add_parts(Shape::root(&service.arguments));
            catalog.add(Shape::root(&service.answer));
        }
        catalog
    }

    pub fn own(&self) -> &[Entry<'a>] {
        &self.entries[..self.own_count]
    }

    pub fn nested(&self) -> &[Entry<'a>] {
        &self.entries[self.own_count..]
    }

    pub fn add(&mut self, shape: Shape<'a>) {
        if shape.is_declared() {
            if is_engine_type(shape) || self.find(shape).is_some() {
                return;
            }
            self.enter(shape, shape.name(), &[STANDARD_NAMES, PRELUDE_NAMES]);
        }
        self.add_parts(shape);
    }

    pub fn add_parts(&mut self, shape: Shape<'a>) {
        shape.parts().into_iter().for_each(|part| self.add(part));
    }

    /// Formats the type as Rust source.
    pub fn to_rust(&self, shape: Shape<'_>) -> String {
        let path = |module: &str, name: &str| if self.with_paths { format!("{module}::{name}") } else { name.into() };
        let parts = || shape.parts().into_iter().map(|part| self.to_rust(part)).collect::<Vec<_>>().join(", ");
        let (name, bits) = (shape.name(), shape.node().size * 8);
        match *shape.kind() {
            Kind::Any => path("kumiki::value", "Value"),
            Kind::Bool => "bool".to_owned(),
            Kind::Int { .. } if matches!(name, "usize" | "isize") => name.to_owned(),
            Kind::Int { signed } => format!("{}{bits}", if signed { 'i' } else { 'u' }),
            Kind::Float => format!("f{bits}"),
            Kind::Char => "char".to_owned(),
            Kind::Text => "String".to_owned(),
            Kind::Rotation => path("kumiki::glam", "Quat"),
            Kind::Color => path("kumiki", "Color"),
            Kind::Object => path("kumiki", "Object"),
            Kind::Layer => path("kumiki", "Layer"),
            Kind::Asset => path("kumiki", "Asset"),
            Kind::Opaque => "(through serde)".to_owned(),
            Kind::Boxed(_) => format!("Box<{}>", parts()),
            Kind::Option(_) => format!("Option<{}>", parts()),
            Kind::List(_) if matches!(name, "VecDeque" | "BTreeSet" | "HashSet") && has_usable_keys(shape) => {
                format!("{}<{}>", path("std::collections", name), parts())
            }
            Kind::List(_) | Kind::Map { .. } if name.starts_with("Index") && has_usable_keys(shape) => {
                format!("{}<{}>", path("kumiki", name), parts())
            }
            Kind::List(_) => format!("Vec<{}>", parts()),
            Kind::Array { .. } if is_glam_array(shape) => path("kumiki::glam", name),
            Kind::Array { len, .. } => format!("[{}; {len}]", parts()),
            Kind::Map { .. } => {
                let map = if name == "HashMap" { name } else { "BTreeMap" };
                format!("{}<{}>", path("std::collections", map), parts())
            }
            _ if is_engine_type(shape) => path("kumiki", name),
            _ if shape.is_declared() => self.find(shape).expect("every type was added").ident.clone(),
            _ if shape.fields().len() == 1 => format!("({},)", parts()),
            _ => format!("({})", parts()),
        }
    }

    fn find(&self, shape: Shape<'_>) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.shape.is_equivalent(shape))
    }

    fn enter(&mut self, shape: Shape<'a>, name: &str, avoided: &[&str]) {
        let wanted = camel_case(name, "Type");
        let prefix = if avoided.iter().any(|list| is_among(&wanted, list)) { self.plugin.as_str() } else { "" };
        self.entries.push(Entry { shape, ident: self.scope.unique(&format!("{prefix}{wanted}")) });
    }
}

/// The key support that derived traits can give the type. The owner may have implemented more by hand.
pub fn key_support(shape: Shape<'_>) -> KeySupport {
    let (mut seen, mut pending, mut least) = (Vec::new(), vec![shape], KeySupport::Ordered);
    while let Some(shape) = pending.pop() {
        if seen.contains(&shape.id) {
            continue;
        }
        least = least.min(match shape.kind() {
            Kind::Any | Kind::Float | Kind::Rotation | Kind::Color | Kind::Opaque => KeySupport::Nothing,
            Kind::List(_) | Kind::Map { .. } if ["Hash", "Index"].iter().any(|it| shape.name().starts_with(it)) => {
                KeySupport::Nothing
            }
            Kind::Array { .. } if is_glam_array(shape) => KeySupport::Hashed,
            _ if is_engine_type(shape) && shape.name() != "Coroutine" => KeySupport::Nothing,
            _ => KeySupport::Ordered,
        });
        seen.push(shape.id);
        pending.extend(shape.parts());
    }
    least
}

/// Why another plugin cannot declare a value of this type, or `None` if it can.
pub fn unsupported_reason(shape: Shape<'_>) -> Option<&'static str> {
    match shape.kind() {
        Kind::Opaque => Some("it is serialized through serde, so only its owner can read it"),
        Kind::Map { .. } if !has_usable_keys(shape) => Some("only its owner can compare the keys of its map"),
        // A struct or an enum omits its unsupported fields instead.
        _ if shape.is_declared() => None,
        _ => shape.parts().into_iter().find_map(unsupported_reason),
    }
}

fn has_usable_keys(collection: Shape<'_>) -> bool {
    let needed = match collection.name() {
        "VecDeque" => KeySupport::Nothing,
        "HashMap" | "HashSet" | "IndexMap" | "IndexSet" => KeySupport::Hashed,
        _ => KeySupport::Ordered,
    };
    key_support(collection.parts()[0]) >= needed
}

pub fn is_engine_type(shape: Shape<'_>) -> bool {
    engine_default(shape).is_some()
}

pub fn engine_default(shape: Shape<'_>) -> Option<&'static Value> {
    ENGINE_TYPES.iter().find(|(schema, _)| Shape::root(schema).is_equivalent(shape)).map(|(_, default)| default)
}

pub fn is_glam_array(shape: Shape<'_>) -> bool {
    is_among(shape.name(), GLAM_ARRAYS)
}

fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_in_the_prelude_is_avoided() {
        let (_, prelude) = include_str!("../../../../../plugin-api/src/lib.rs").split_once("pub mod prelude").unwrap();
        let names = prelude.split(|it: char| !it.is_alphanumeric()).filter(|it| it.starts_with(char::is_uppercase));
        let is_known =
            |name: &&str| [PRELUDE_NAMES, STANDARD_NAMES].iter().any(|all| all.split(' ').any(|it| it == *name));
        assert_eq!(names.filter(|name| !is_known(name)).collect::<Vec<_>>(), [""; 0]);
    }
}
