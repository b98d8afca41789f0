//! The plugin capability for reading any asset, and for setting the `@` assets.

use kumiki::abi::imports::{AssetContents, IMAGE, MODEL, RawAsset};
use kumiki::abi::{Pointer, RawContext, Sink, Status};
use kumiki::{Asset, NAMES, Object};
use kumiki_assets::{AssetCache, FileBytes, is_set_by_code};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_importers::Image;
use kumiki_importers::model::ModelFile;
use kumiki_sim::{AccessError, attempt, contain};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::output;

pub static TABLE: AssetContents = AssetContents { name, hold, bytes, version, image_size, set };

extern "C" fn name(asset: Asset, mut out: Sink<'_>) {
    out.append(contain(|| asset.name()).as_bytes());
}

extern "C" fn hold(asset: Asset, is_held: bool) {
    contain(|| NAMES.hold(asset, is_held));
}

extern "C" fn bytes(cx: &RawContext, file: Asset, mut out: Sink<'_>) -> Status {
    with_cache(cx, |cache| cache.wait::<FileBytes>(file).map(|bytes| out.append(&bytes.0)))
}

extern "C" fn version(cx: &RawContext, asset: Asset, mut out: Pointer<&mut u64>) -> Status {
    with_cache(cx, |cache| (cache.kind_of(asset.checked()).version)(cache, asset).map(|version| *out = version))
}

extern "C" fn image_size(cx: &RawContext, image: Asset, mut out: Pointer<&mut [u32; 2]>) -> Status {
    with_cache(cx, |cache| cache.wait::<Image>(image.checked()).map(|image| *out = image.size.into()))
}

extern "C" fn set(cx: &RawContext, owner: Object, asset: Asset, contents: Pointer<&RawAsset<'_>>) -> Status {
    attempt(cx, |sim| {
        sim.world().layer_of(owner).ok_or(AccessError::Dead)?;
        let outcome = copy_into(sim.assets(), owner, asset, &contents).context(format_args!("cannot set `{asset}`"));
        outcome.map_err(|error| sim.fail_with_message(error))
    })
}

fn copy_into(cache: &AssetCache, owner: Object, asset: Asset, contents: &RawAsset<'_>) -> Result<()> {
    match contents.kind {
        _ if !is_set_by_code(asset) => return Err(diagnostic!("its name must begin with `@`")),
        MODEL => cache.set(asset, owner, output::model(contents, &mut |image| cache.wait(image))?, ModelFile::version),
        IMAGE => {
            cache.set(asset, owner, output::image(contents)?, |it| xxh3_64_with_seed(&it.levels, it.size.x.into()))
        }
        _ => return Err(diagnostic!("only a mesh or an image can be set")),
    }
    Ok(())
}

fn with_cache(cx: &RawContext, body: impl FnOnce(&AssetCache) -> Result<()>) -> Status {
    attempt(cx, |sim| body(sim.assets()).map_err(|error| sim.fail_with_message(error)))
}
