//! Deduplicates images. Models often share one texture, which is then decoded and stored only once.

use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use foldhash::HashMap;
use kumiki_base::files::content_hash;

use super::Result;
use crate::{ColorSpace, Image};

type Images = HashMap<(u128, ColorSpace), Weak<Image>>;

/// Keyed by content, so that no entry can be stale. An image is freed with the last model that uses it.
static IMAGES: LazyLock<Mutex<Images>> = LazyLock::new(Mutex::default);

pub fn decode(bytes: &[u8], color_space: ColorSpace) -> Result<Arc<Image>> {
    let (key, images) = ((content_hash(bytes), color_space), || IMAGES.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(known) = images().get(&key).and_then(Weak::upgrade) {
        return Ok(known);
    }
    let image = Arc::new(Image::decode(bytes, color_space)?);
    let mut images = images();
    images.retain(|_, image| image.strong_count() > 0);
    // Another thread may have decoded the same image in the meantime.
    Ok(images.entry(key).or_insert_with(|| Arc::downgrade(&image)).upgrade().unwrap_or(image))
}

#[cfg(test)]
mod tests {
    use image::ImageEncoder;

    use super::*;

    #[test]
    fn equal_bytes_share_an_image_for_as_long_as_it_is_used() {
        let mut png = Vec::new();
        let encoder = image::codecs::png::PngEncoder::new(&mut png);
        encoder.write_image(&[1, 2, 3], 1, 1, image::ExtendedColorType::Rgb8).unwrap();
        let [first, second, numbers] = [ColorSpace::Srgb, ColorSpace::Srgb, ColorSpace::Linear]
            .map(|color_space| decode(&png, color_space).unwrap());
        assert!(Arc::ptr_eq(&first, &second) && !Arc::ptr_eq(&first, &numbers));
        drop(second);
        assert_eq!(Arc::strong_count(&first), 1);
    }
}
