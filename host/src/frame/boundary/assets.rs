//! Asset handles, prefabs and data files.

use std::ptr::NonNull;

use kumiki::abi::assets::{Assets, WriteSchema};
use kumiki::abi::data::Item;
use kumiki::abi::{RawContext, Sink, Slice, Text};
use kumiki::value::{Kind, Schema, from_bytes};
use kumiki::{Asset, Layer, Object};
use kumiki_world::Route;

use super::enter;
use crate::assets::template::prefab_file;
use crate::frame::Simulation;
use crate::frame::registry::LinkId;

pub static TABLE: Assets = Assets { intern, path, spawn_prefab, find_below, data };

extern "C" fn intern(path: Text<'_>) -> Asset {
    Asset::new(path.get())
}

extern "C" fn path(asset: Asset) -> Text<'static> {
    Text::new(asset.path())
}

unsafe extern "C" fn spawn_prefab(cx: &RawContext, layer: Layer, prefab: Asset, items: Slice<'_, Item>) -> Object {
    enter(cx, |sim| {
        sim.spawn_prefab(sim.caller(), layer, prefab_file(prefab.path()), |sim, root| {
            // SAFETY: the plugin gives the items up, and this is called once.
            items.get().iter().map(|&item| unsafe { sim.receive_over(root, item) }).collect()
        })
    })
}

extern "C" fn find_below(cx: &RawContext, root: Object, path: Text<'_>) -> Object {
    enter(cx, |sim| sim.world.find_below(root, path.get()).unwrap_or_default())
}

extern "C" fn data(cx: &RawContext, file: Asset, write_schema: WriteSchema, mut out: Sink<'_>) {
    let schema = || {
        let mut bytes = Vec::new();
        write_schema(Sink::new(&mut bytes));
        from_bytes(&bytes).unwrap_or_else(Schema::of::<()>)
    };
    enter(cx, |sim| sim.data_file(file, write_schema as usize, schema)).inspect(|form| out.append(form));
}

impl Simulation {
    /// Writes the fields of an item over those of an object that is being equipped, and names its type and fields.
    ///
    /// # Safety
    /// The item is a valid value that the plugin gives up.
    unsafe fn receive_over(&mut self, object: Object, item: Item) -> (String, Vec<String>) {
        let link = &self.registry[LinkId(item.binding)];
        let fields = match &link.declared.schema.node(Schema::ROOT).kind {
            Kind::Record { fields, .. } => fields.iter().map(|field| field.name.clone()).collect(),
            _ => Vec::new(),
        };
        let overridden = (self.world.types[link.ty].name.clone(), fields);
        if let (Route::Copy(plan), Some(view)) = (&link.route, NonNull::new(item.value))
            && let Some(value) = self.world.locate(object, link.ty)
        {
            // SAFETY: as the caller promises; the staged value is the owner's, and nobody else has it yet.
            let outcome = unsafe { plan.finish(view, Some(value), None) };
            self.world.note_view_error(link.ty, outcome);
            return overridden;
        }
        // SAFETY: as the caller promises.
        unsafe { self.receive(item) }.into_iter().for_each(|datum| self.world.equip(object, datum));
        overridden
    }
}
