//! The feature flags that select a pipeline variant.

use std::ops::{BitOr, BitOrAssign};

use kumiki::Blend;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(pub(super) u64);

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)* ; $($(#[$other_doc:meta])* $other:ident = $other_bit:literal,)*) => {
        impl Features {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*
            $($(#[$other_doc])* pub const $other: Self = Self(1 << $other_bit);)*

            /// The constants of the low 32 bits, declared in WGSL.
            pub(super) const WGSL: &str = concat!($("const ", stringify!($name), " = 1u << ", $bit, "u;\n"),*);
        }
    };
}

features! {
    SHADOWED = 0,
    POINT_LIGHTS = 1,
    FOG = 2,
    TONE_FILMIC = 3,
    TONE_CLIP = 4,
    /// A model, or a built-in shape with a material.
    MESH = 5,
    MATERIAL = 6,
    /// Each vertex follows one matrix of the pose.
    RIGID_SKIN = 7,
    /// Each vertex blends up to four joint matrices.
    SKINNED = 8,
    MORPHED = 9,
    /// The mesh has no normals.
    FLAT_SHADED = 10,
    TANGENTS = 11,
    UNLIT = 12,
    SPECULAR = 13,
    COLOR_MAP = 14,
    METAL_MAP = 15,
    NORMAL_MAP = 16,
    OCCLUSION_MAP = 17,
    EMISSION_MAP = 18,
    /// The image of a `Material` replaces the color map.
    IMAGE = 19,
    MASKED = 20,
    /// Uses the alpha of the model's own material.
    MATERIAL_ALPHA = 21,
    /// Uses the alpha that a material's shader returns.
    SHADER_ALPHA = 22,
    /// A material's shader may discard.
    DISCARDS = 23,
    DOUBLE_SIDED = 24,
    MIRRORED = 25,
    /// Blends, and does not write depth.
    BLENDED = 26,
    LINES = 27,
    ENVIRONMENT = 28,
    /// A post effect will read the result, which is therefore not limited to 1.
    HDR = 29,
    /// A plain mesh has colors.
    SRGB_COLORS = 30,
    PREMULTIPLIED = 31,
    /// All the quads of a batch are filled in one way. Quads have no light or fog, so these reuse those bits.
    ONLY_SMOOTH_IMAGES = 0,
    ONLY_NEAREST_IMAGES = 1,
    ONLY_GLYPHS = 2,
    ;
    ADDS = 32,
    MULTIPLIES = 33,
    /// Each attribute of the mesh is in an array of its own.
    PLAIN = 34,
    PLAIN_UVS = 35,
    /// A material's shader moves the vertices.
    MOVES_VERTICES = 36,
    POINTS = 37,
}

impl Features {
    pub const NONE: Self = Self(0);

    pub fn of_blend(blend: Blend) -> Self {
        match blend {
            Blend::Auto => Self::NONE,
            Blend::Add => Self::MATERIAL_ALPHA | Self::SHADER_ALPHA | Self::PREMULTIPLIED | Self::ADDS,
            Blend::Multiply => Self::MATERIAL_ALPHA | Self::SHADER_ALPHA | Self::PREMULTIPLIED | Self::MULTIPLIES,
            _ => Self::MATERIAL_ALPHA | Self::SHADER_ALPHA,
        }
    }

    /// Whether any of `others` is on.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    #[must_use]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    #[must_use]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Whether the shadow pass needs a fragment shader for this surface.
    pub fn has_cutouts(self) -> bool {
        self.has(Self::BLENDED | Self::MASKED | Self::DISCARDS)
    }

    /// Keeps only the features that affect shadows, so that casters share pipelines.
    #[must_use]
    pub fn for_caster(self) -> Self {
        let shape =
            Self::MESH | Self::RIGID_SKIN | Self::SKINNED | Self::MORPHED | Self::LINES | Self::POINTS | Self::PLAIN;
        let kept = if self.has_cutouts() || self.has(Self::MOVES_VERTICES) { self } else { Self(self.0 & shape.0) };
        // A single-sided wall still blocks the sun from behind.
        kept | Self::DOUBLE_SIDED.when(self.has(Self::MESH))
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
