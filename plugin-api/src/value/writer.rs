//! Encoding. Counts and integers are LEB128; floats and handles are little-endian.

use super::{Field, tag};
use crate::{Layer, Object};

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    has_skipped: bool,
}

impl Writer {
    /// Creates a writer that appends to `bytes`.
    pub fn appending_to(bytes: Vec<u8>) -> Self {
        Self { bytes, has_skipped: false }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.has_skipped = false;
    }

    /// Notes that a `#[field(skip)]` is left out.
    #[inline]
    pub fn skip(&mut self) {
        self.has_skipped = true;
    }

    #[inline]
    pub(crate) fn has_skipped(&self) -> bool {
        self.has_skipped
    }

    /// Appends values that are already encoded.
    #[inline]
    pub fn encoded(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub fn keep(&mut self) {
        self.bytes.push(tag::KEEP);
    }

    /// One value follows if `is_some`.
    #[inline]
    pub fn option(&mut self, is_some: bool) {
        self.bytes.push(if is_some { tag::SOME } else { tag::NONE });
    }

    #[inline]
    pub fn bool(&mut self, value: bool) {
        self.bytes.push(if value { tag::TRUE } else { tag::FALSE });
    }

    #[inline]
    pub fn int(&mut self, value: i128) {
        self.bytes.push(tag::INT);
        self.varint(((value << 1) ^ (value >> 127)) as u128);
    }

    #[inline]
    pub fn f32(&mut self, value: f32) {
        self.fixed(tag::F32, &value.to_le_bytes());
    }

    pub fn f64(&mut self, value: f64) {
        self.fixed(tag::F64, &value.to_le_bytes());
    }

    #[inline]
    pub fn text(&mut self, value: &str) {
        self.bytes.push(tag::TEXT);
        self.name(value);
    }

    #[inline]
    pub fn bytes(&mut self, value: &[u8]) {
        self.counted(tag::BYTES, value.len());
        self.encoded(value);
    }

    /// `len` values follow.
    #[inline]
    pub fn list(&mut self, len: usize) {
        self.counted(tag::LIST, len);
    }

    /// `len` keys follow, each with its value.
    pub fn map(&mut self, len: usize) {
        self.counted(tag::MAP, len);
    }

    /// `len` names follow, each with its value.
    #[inline]
    pub fn record(&mut self, len: usize) {
        self.counted(tag::RECORD, len);
    }

    /// A record follows.
    pub fn variant(&mut self, name: &str) {
        self.bytes.push(tag::VARIANT);
        self.name(name);
    }

    #[inline]
    pub fn field<T: Field>(&mut self, name: &str, value: &T) {
        self.name(name);
        value.write(self);
    }

    #[inline]
    pub fn name(&mut self, name: &str) {
        self.varint(name.len() as u128);
        self.encoded(name.as_bytes());
    }

    #[inline]
    pub fn rotation(&mut self, xyzw: [f32; 4]) {
        self.fixed(tag::ROTATION, xyzw.map(f32::to_le_bytes).as_flattened());
    }

    #[inline]
    pub fn color(&mut self, rgba: [f32; 4]) {
        self.fixed(tag::COLOR, rgba.map(f32::to_le_bytes).as_flattened());
    }

    #[inline]
    pub fn object(&mut self, object: Object) {
        self.fixed(tag::OBJECT, &object.to_bits().to_le_bytes());
    }

    pub fn layer(&mut self, layer: Layer) {
        self.fixed(tag::LAYER, &layer.to_bits().to_le_bytes());
    }

    /// Writes a `#[field(serde)]` as MessagePack with field names, which serde's own defaults can migrate.
    #[cfg(feature = "serde")]
    pub fn serde<T: serde::Serialize>(&mut self, value: &T) {
        // A panic is the only way to fail here, and it leaves the original data intact.
        self.bytes(&rmp_serde::to_vec_named(value).expect("a `#[field(serde)]` failed to serialize"));
    }

    #[inline]
    fn fixed(&mut self, tag: u8, bytes: &[u8]) {
        self.bytes.push(tag);
        self.encoded(bytes);
    }

    #[inline]
    fn counted(&mut self, tag: u8, count: usize) {
        self.bytes.push(tag);
        self.varint(count as u128);
    }

    #[inline]
    fn varint(&mut self, value: u128) {
        if value < 0x80 { self.bytes.push(value as u8) } else { self.long_varint(value) }
    }

    fn long_varint(&mut self, mut value: u128) {
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.bytes.push(value as u8);
    }
}
