//! The plugin capability for asset handles, prefabs and data files.
#![expect(unsafe_code, reason = "this is the boundary")]

use kumiki::abi::assets::{Assets, WriteSchema};
use kumiki::abi::data::Item;
use kumiki::abi::{InvalidArgument, NULL, RawContext, Sink, Slice, Text};
use kumiki::value::from_bytes;
use kumiki::{Asset, Layer, Object};
use kumiki_sim::{contain, enter};
use kumiki_world::values::validate_schema;

use crate::template::prefab_file;
use crate::{DataFiles, instances};

pub static TABLE: Assets = Assets { intern, path, spawn_prefab, find_below, data };

extern "C" fn intern(path: Text<'_>) -> Asset {
    contain(|| Asset::new(path.get()))
}

extern "C" fn path(asset: Asset) -> Text<'static> {
    Text::new(asset.path())
}

unsafe extern "C" fn spawn_prefab(cx: &RawContext, layer: Layer, prefab: Asset, items: Slice<'_, Item>) -> Object {
    enter(cx, |sim| {
        let items = sim.checked_components(&items);
        let file = prefab_file(sim.assets().folders(), &prefab.checked().name());
        instances::spawn_prefab(sim, layer, file, |sim, root| {
            // SAFETY: the plugin transfers ownership of the items, and this closure is called only once.
            items.iter().map(|&item| unsafe { sim.receive_override(root, item) }).collect()
        })
    })
}

extern "C" fn find_below(cx: &RawContext, root: Object, path: Text<'_>) -> Object {
    enter(cx, |sim| sim.world().find_below(root, path.get()).unwrap_or_default())
}

extern "C" fn data(cx: &RawContext, file: Asset, write_schema: Option<WriteSchema>, mut out: Sink<'_>) {
    let schema = |write_schema: WriteSchema| {
        let mut bytes = Vec::new();
        write_schema(Sink::new(&mut bytes));
        let schema = from_bytes(&bytes).filter(|schema| validate_schema(schema).is_ok());
        schema.unwrap_or_else(|| InvalidArgument("the schema of a data file's type is impossible").raise())
    };
    enter(cx, |sim| {
        let (files, mut core) = sim.split::<DataFiles>();
        let write_schema = write_schema.unwrap_or_else(|| NULL.raise());
        let encoded = files.data_file(&mut core, file.checked(), write_schema as usize, || schema(write_schema));
        encoded.inspect(|encoded| out.append(encoded));
    });
}
