//! Integer keys for types and tables, and a bit mask of types.

/// Identifies a type name for the lifetime of the world. It is never saved, and no order depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeKey(pub(crate) u32);

impl TypeKey {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The inverse of [`Self::index`].
    #[inline]
    pub const fn at(index: u32) -> Self {
        Self(index)
    }
}

/// A fast, conservative test for whether two sets of types intersect. Many types share each bit.
#[derive(Clone, Copy, Default)]
pub struct TypeMask(u128);

impl TypeMask {
    #[inline]
    pub fn insert(&mut self, ty: TypeKey) {
        self.0 |= 1 << (ty.0 % u128::BITS);
    }

    #[inline]
    pub fn may_meet(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<TypeKey> for TypeMask {
    fn from_iter<I: IntoIterator<Item = TypeKey>>(types: I) -> Self {
        let mut mask = Self::default();
        types.into_iter().for_each(|ty| mask.insert(ty));
        mask
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub u32);

impl TableId {
    /// The table whose only row is [`kumiki::abi::access::RESOURCES`].
    pub const RESOURCES: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
