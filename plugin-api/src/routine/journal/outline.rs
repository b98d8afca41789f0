//! A function's outline: the steps, waits, conditions and loops that `#[kumiki::coroutine]` finds, in source order.
#![expect(missing_docs, reason = "only the attributes use it")]

/// One location in a function, as hashes of its source. Saves store these, so their meaning must never change.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Site {
    /// One of the role constants below, optionally with one of the flags. It is 0 for a site that a `cfg` excludes.
    pub role: u32,
    /// The name of the method or function that is called.
    pub call: u32,
    /// The pattern of the `let` that takes the result.
    pub binding: u32,
    /// The text without its literals and constants.
    pub shape: u32,
    pub text: u32,
    /// A hash of the enclosing branches and loops, with their count in the lowest byte.
    pub parent: u32,
}

impl Site {
    /// A step that can change the world, or a call that is given `co`.
    pub const WRITE: u32 = 1;
    pub const READ: u32 = 2;
    pub const WAIT: u32 = 3;
    pub const CONDITION: u32 = 4;
    pub const LOOP: u32 = 5;
    /// A flag: the result is unused.
    pub const UNUSED: u32 = 8;
    /// A flag: the site passes `co` to a call whose result is unused.
    pub const UNUSED_CALL: u32 = 16;
    pub const ABSENT: Self = Self::from_words([0; 6]);

    pub const fn from_words([role, call, binding, shape, text, parent]: [u32; 6]) -> Self {
        Self { role, call, binding, shape, text, parent }
    }

    pub(super) const fn words(self) -> [u32; 6] {
        [self.role, self.call, self.binding, self.shape, self.text, self.parent]
    }

    pub(super) fn is(self, role: u32) -> bool {
        self.role & !(Self::UNUSED | Self::UNUSED_CALL) == role
    }
}

/// The sites of one function. Site 0 stands for the uses of `co` that the attribute cannot see, as inside a macro.
pub struct Outline {
    pub(super) sites: &'static [Site],
    pub(super) hash: u64,
}

impl Outline {
    pub const fn new(sites: &'static [Site]) -> Self {
        let (mut hash, mut index) = (0xcbf2_9ce4_8422_2325_u64, 0);
        while index < sites.len() * 6 {
            hash = (hash ^ sites[index / 6].words()[index % 6] as u64).wrapping_mul(0x0100_0000_01b3).rotate_left(23);
            index += 1;
        }
        Self { sites, hash }
    }

    /// Saves store outlines consecutively, each as its hash, its number of sites and their words, little-endian.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        out.reserve(12 + size_of_val(self.sites));
        out.extend(self.hash.to_le_bytes());
        out.extend((self.sites.len() as u32).to_le_bytes());
        self.sites.iter().for_each(|site| out.extend(site.words().map(u32::to_le_bytes).as_flattened()));
    }

    pub(super) fn find_saved(mut saved: &[u8], hash: u64) -> Option<Vec<Site>> {
        loop {
            let (found, rest) = saved.split_first_chunk()?;
            let (count, rest) = rest.split_first_chunk()?;
            let (sites, rest) = rest.split_at_checked(u32::from_le_bytes(*count) as usize * size_of::<Site>())?;
            if u64::from_le_bytes(*found) == hash {
                let sites = sites.as_chunks().0.as_chunks().0.iter();
                return Some(sites.map(|words| Site::from_words(words.map(u32::from_le_bytes))).collect());
            }
            saved = rest;
        }
    }
}
