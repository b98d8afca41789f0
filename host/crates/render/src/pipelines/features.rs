//! The switches that tell one pipeline from another.

use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(pub(super) u32);

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)*) => {
        impl Features {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*

            /// The same names for the shaders.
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
    /// Anything but a plain solid.
    MESH = 5,
    MATERIAL = 6,
    /// Each vertex follows one matrix of the pose.
    RIGID_SKIN = 7,
    /// Each vertex follows up to four.
    SKINNED = 8,
    MORPHED = 9,
    /// There are no normals.
    FLAT_SHADED = 10,
    TANGENTS = 11,
    UNLIT = 12,
    SPECULAR = 13,
    COLOR_MAP = 14,
    METAL_MAP = 15,
    NORMAL_MAP = 16,
    OCCLUSION_MAP = 17,
    EMISSION_MAP = 18,
    /// The image of a `Material` takes the color map's place.
    IMAGE = 19,
    MASKED = 20,
    /// The alpha of the model's own material counts.
    MATERIAL_ALPHA = 21,
    /// The alpha that a material's shader returns counts.
    SHADER_ALPHA = 22,
    /// A material's shader may discard.
    DISCARDS = 23,
    DOUBLE_SIDED = 24,
    MIRRORED = 25,
    /// Blends, and leaves the depth as it is.
    BLENDED = 26,
    LINES = 27,
    POINTS = 28,
}

impl Features {
    pub const NONE: Self = Self(0);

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

    /// Whether the shadow needs a look at each pixel of the surface.
    pub fn has_cutouts(self) -> bool {
        self.has(Self::BLENDED | Self::MASKED | Self::DISCARDS)
    }

    /// What matters to a shadow, so that casters share their pipelines.
    #[must_use]
    pub fn for_caster(self) -> Self {
        let shape = Self::MESH | Self::RIGID_SKIN | Self::SKINNED | Self::MORPHED | Self::LINES | Self::POINTS;
        let kept = if self.has_cutouts() { self } else { Self(self.0 & shape.0) };
        // A wall that has only a front still blocks the sun from behind.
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
