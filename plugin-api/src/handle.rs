//! Generational handles.

use std::fmt;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(transparent)]
        pub struct $name(u64);

        impl $name {
            /// A handle that refers to nothing. It is the default.
            pub const NONE: Self = Self(0);

            #[doc(hidden)]
            #[inline]
            pub const fn from_parts(index: u32, generation: u32) -> Self {
                Self((generation as u64) << 32 | index as u64)
            }

            #[doc(hidden)]
            #[inline]
            pub const fn index(self) -> u32 {
                self.0 as u32
            }

            #[doc(hidden)]
            #[inline]
            pub const fn generation(self) -> u32 {
                (self.0 >> 32) as u32
            }

            /// The handle as a number, for a library that stores user data as one.
            #[inline]
            pub const fn to_bits(self) -> u64 {
                self.0
            }

            /// The reverse of [`Self::to_bits`]. An invented number is as harmless as a dead handle.
            #[inline]
            pub const fn from_bits(bits: u64) -> Self {
                Self(bits)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}({}v{})", stringify!($name), self.index(), self.generation())
            }
        }
    };
}

handle! {
    /// An object in the world. A handle to a dead object never reaches another one, so it is safe to keep.
    Object
}

handle! {
    /// A layer of the scene. A handle to a removed layer never reaches another one.
    Layer
}
