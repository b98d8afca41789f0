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

            /// Returns the handle as a number, such as for the user data of a third-party library.
            #[inline]
            pub const fn to_bits(self) -> u64 {
                self.0
            }

            /// The inverse of [`Self::to_bits`]. Any number is safe to pass: an invalid one acts as a stale handle.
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
    /// A handle to an object (an entity). It is safe to keep: once the object is destroyed, the handle never refers to
    /// another object.
    Object
}

handle! {
    /// A handle to a layer of the scene. Once the layer is removed, the handle never refers to another layer.
    Layer
}
