//! TOML files and imported data, which plugins read as their own types.

use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use kumiki::Asset;
use kumiki::value::{Schema, Value, to_bytes};
use kumiki_assets::{AnyAsset, ImportedData, Source};
use kumiki_base::{Code, Diagnostic};
use kumiki_sim::{Core, Subsystem};

#[derive(Default)]
pub struct DataFiles {
    /// Keyed by the file, and by a number that identifies the type while its build is loaded.
    encodings: HashMap<(u32, usize), CachedValue>,
    /// The last version of each file that had no errors.
    last_good: HashMap<u32, Arc<Source>>,
}

/// One version of a file, encoded for one type.
struct CachedValue {
    asset: Asset,
    source: AnyAsset,
    encoded: Rc<[u8]>,
}

impl Subsystem for DataFiles {
    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn keep_assets(&mut self, core: &mut Core<'_>) {
        self.encodings.retain(|_, known| known.asset.is_file() || core.assets.contains::<ImportedData>(known.asset));
    }

    fn types_changed(&mut self, _core: &mut Core<'_>) {
        self.encodings.clear();
    }
}

impl DataFiles {
    /// Returns the encoded file. If the file has errors, uses its last good version, or else the parts that are valid.
    pub(crate) fn data_file(
        &mut self,
        core: &mut Core<'_>,
        file: Asset,
        type_key: usize,
        schema: impl FnOnce() -> Schema,
    ) -> Option<Rc<[u8]>> {
        let DataFiles { encodings, last_good } = self;
        let source: AnyAsset = match core.assets.sources().is_from_plugin(&file.name()) {
            true => core.assets.wait::<ImportedData>(file).ok().map(|data| data as _),
            // The asset cache drops its own last good version when it frees a file.
            false => core
                .assets
                .wait::<Source>(file)
                .ok()
                .or_else(|| last_good.get(&file.index()).cloned())
                .map(|it| it as _),
        }
        .or_else(|| encodings.get(&(file.index(), type_key)).map(|known| Arc::clone(&known.source)))?;
        let known = encodings.get(&(file.index(), type_key)).filter(|known| Arc::ptr_eq(&known.source, &source));
        if let Some(CachedValue { encoded, .. }) = known {
            return Some(Rc::clone(encoded));
        }
        let schema = schema();
        let (value, errors) = kumiki_base::activity::untimed(|| match Arc::clone(&source).downcast::<Source>() {
            Ok(toml) => read_toml(toml, &schema, last_good.entry(file.index())),
            Err(other) => {
                let (value, errors) =
                    other.downcast_ref().map(|data: &ImportedData| data.read(&schema)).unwrap_or_default();
                let shown = core.assets.sources().display_path(&file.name());
                (value, errors.into_iter().map(|error| error.in_file(&shown)).collect())
            }
        });
        errors.iter().for_each(|error| core.problems.report_distinct(Code::AssetError, error));
        let encoded: Rc<[u8]> = to_bytes(&value).into();
        encodings.insert((file.index(), type_key), CachedValue { asset: file, source, encoded: Rc::clone(&encoded) });
        Some(encoded)
    }
}

fn read_toml(source: Arc<Source>, schema: &Schema, last_good: Entry<'_, u32, Arc<Source>>) -> (Value, Vec<Diagnostic>) {
    let (mut value, errors) = source.read_as(schema);
    match last_good {
        Entry::Occupied(earlier) if !errors.is_empty() || source.is_blank() => value = earlier.get().read_as(schema).0,
        entry if errors.is_empty() => _ = entry.insert_entry(source),
        _ => {}
    }
    (value, errors)
}
