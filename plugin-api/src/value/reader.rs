//! Decoding. It never fails: a value that does not fit is skipped and counted, and the target is left unchanged.

use super::{Field, tag};
use crate::{Layer, Object};

/// The maximum nesting depth, which keeps decoding from overflowing the stack.
pub const MAX_DEPTH: u32 = 512;

pub struct Reader<'a> {
    rest: &'a [u8],
    depth: u32,
    lost: u32,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, depth: 0, lost: 0 }
    }

    /// How many values did not fit, or were malformed.
    pub fn lost(&self) -> u32 {
        self.lost
    }

    pub fn is_finished(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn read_into<T: Field>(&mut self, target: &mut T) {
        if self.descend() {
            target.read(self);
            self.depth -= 1;
        }
    }

    pub fn read_new<T: Field>(&mut self) -> T {
        let mut value = T::initial();
        self.read_into(&mut value);
        value
    }

    pub fn skip(&mut self) {
        if !self.descend() {
            return;
        }
        let kind = self.rest[0];
        self.rest = &self.rest[1..];
        match kind {
            tag::NONE | tag::FALSE | tag::TRUE => {}
            tag::SOME => self.skip(),
            tag::INT => _ = self.varint(),
            tag::F32 => _ = self.take(4),
            tag::F64 | tag::OBJECT | tag::LAYER => _ = self.take(8),
            tag::ROTATION | tag::COLOR => _ = self.take(16),
            tag::TEXT => _ = self.name(),
            tag::BYTES => _ = self.count().and_then(|len| self.take(len)),
            tag::VARIANT => self.name().into_iter().for_each(|_| self.skip()),
            tag::LIST | tag::MAP | tag::RECORD => {
                for _ in 0..self.count().unwrap_or(0) {
                    match kind {
                        tag::MAP => self.skip(),
                        tag::RECORD => _ = self.name(),
                        _ => {}
                    }
                    self.skip();
                    if self.lost > 0 && self.is_finished() {
                        break;
                    }
                }
            }
            _ => _ = self.give_up::<()>(),
        }
        self.depth -= 1;
    }

    /// Skips a value, and returns its encoding.
    pub fn encoded(&mut self) -> &'a [u8] {
        let start = self.rest;
        self.skip();
        &start[..start.len() - self.rest.len()]
    }

    /// Counts a value that was read but does not fit.
    pub fn lose(&mut self) {
        self.lost = self.lost.saturating_add(1);
    }

    pub fn option(&mut self) -> Option<bool> {
        self.either(tag::NONE, tag::SOME)
    }

    pub fn bool(&mut self) -> Option<bool> {
        self.either(tag::FALSE, tag::TRUE)
    }

    #[inline]
    pub fn int(&mut self) -> Option<i128> {
        self.expect(tag::INT)?;
        let zigzag = self.varint()?;
        Some((zigzag >> 1) as i128 ^ -((zigzag & 1) as i128))
    }

    #[inline]
    pub fn f32(&mut self) -> Option<f32> {
        self.fixed(tag::F32).map(f32::from_le_bytes)
    }

    pub fn f64(&mut self) -> Option<f64> {
        self.fixed(tag::F64).map(f64::from_le_bytes)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        self.expect(tag::TEXT)?;
        self.name()
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let len = self.counted(tag::BYTES)?;
        self.take(len)
    }

    #[inline]
    pub fn list(&mut self) -> Option<usize> {
        self.counted(tag::LIST)
    }

    pub fn map(&mut self) -> Option<usize> {
        self.counted(tag::MAP)
    }

    /// Calls `field` with each name; it must read or skip that field's value.
    #[inline]
    pub fn record(&mut self, field: &mut dyn FnMut(&'a str, &mut Self)) {
        for _ in 0..self.counted(tag::RECORD).unwrap_or(0) {
            let Some(name) = self.name() else { return };
            field(name, self);
        }
    }

    pub fn variant(&mut self) -> Option<&'a str> {
        self.expect(tag::VARIANT)?;
        self.name()
    }

    pub fn rotation(&mut self) -> Option<[f32; 4]> {
        self.four_floats(tag::ROTATION)
    }

    pub fn color(&mut self) -> Option<[f32; 4]> {
        self.four_floats(tag::COLOR)
    }

    pub fn object(&mut self) -> Option<Object> {
        self.fixed(tag::OBJECT).map(|bytes| Object::from_bits(u64::from_le_bytes(bytes)))
    }

    pub fn layer(&mut self) -> Option<Layer> {
        self.fixed(tag::LAYER).map(|bytes| Layer::from_bits(u64::from_le_bytes(bytes)))
    }

    #[cfg(feature = "serde")]
    pub fn serde<T: serde::de::DeserializeOwned>(&mut self, target: &mut T) {
        if self.descend() {
            match self.bytes().map(rmp_serde::from_slice) {
                Some(Ok(value)) => *target = value,
                Some(Err(_)) => self.lose(),
                None => {}
            }
            self.depth -= 1;
        }
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    /// Nothing after malformed bytes can be trusted.
    pub(super) fn give_up<T>(&mut self) -> Option<T> {
        self.rest = &[];
        self.lose();
        None
    }

    /// Descends one level, and returns true, if there is a value to read.
    #[inline]
    fn descend(&mut self) -> bool {
        match self.rest {
            [tag::KEEP, rest @ ..] => self.rest = rest,
            [_, ..] if self.depth < MAX_DEPTH => {
                self.depth += 1;
                return true;
            }
            _ => _ = self.give_up::<()>(),
        }
        false
    }

    #[inline]
    fn expect(&mut self, tag: u8) -> Option<()> {
        if self.peek() == Some(tag) {
            self.rest = &self.rest[1..];
            return Some(());
        }
        self.skip();
        self.lose();
        None
    }

    fn either(&mut self, no: u8, yes: u8) -> Option<bool> {
        let answer = self.peek() == Some(yes);
        self.expect(if answer { yes } else { no }).map(|()| answer)
    }

    #[inline]
    fn fixed<const N: usize>(&mut self, tag: u8) -> Option<[u8; N]> {
        self.expect(tag)?;
        self.take(N)?.try_into().ok()
    }

    fn four_floats(&mut self, tag: u8) -> Option<[f32; 4]> {
        let bytes: [u8; 16] = self.fixed(tag)?;
        Some(std::array::from_fn(|index| f32::from_le_bytes(bytes.as_chunks().0[index])))
    }

    #[inline]
    fn counted(&mut self, tag: u8) -> Option<usize> {
        self.expect(tag)?;
        self.count()
    }

    /// Every item takes at least one byte, so a larger count is corrupt and must not size an allocation.
    #[inline]
    fn count(&mut self) -> Option<usize> {
        let count = self.varint()?;
        if count <= self.rest.len() as u128 { Some(count as usize) } else { self.give_up() }
    }

    fn name(&mut self) -> Option<&'a str> {
        let len = self.count()?;
        std::str::from_utf8(self.take(len)?).ok().or_else(|| self.give_up())
    }

    #[inline]
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        let Some((taken, rest)) = self.rest.split_at_checked(len) else { return self.give_up() };
        self.rest = rest;
        Some(taken)
    }

    #[inline]
    fn varint(&mut self) -> Option<u128> {
        let [byte @ ..0x80, rest @ ..] = self.rest else { return self.long_varint() };
        self.rest = rest;
        Some((*byte).into())
    }

    fn long_varint(&mut self) -> Option<u128> {
        let mut value = 0;
        for shift in (0..128).step_by(7) {
            let byte = self.take(1)?[0];
            value |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        self.give_up()
    }
}
