//! TOML data files, which plugins read as their own types.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use kumiki::Asset;
use kumiki::value::{Schema, Value, to_bytes};
use kumiki_assets::{Checker, Source};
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
    source: Arc<Source>,
    encoded: Rc<[u8]>,
}

impl Subsystem for DataFiles {
    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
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
        // The asset cache drops its own last good version when it frees a file.
        let source = core.assets.wait::<Source>(file).ok().or_else(|| last_good.get(&file.index()).cloned())?;
        let known = encodings.get(&(file.index(), type_key)).filter(|known| Arc::ptr_eq(&known.source, &source));
        if let Some(CachedValue { encoded, .. }) = known {
            return Some(Rc::clone(encoded));
        }
        let schema = schema();
        let read = |source: &Source| {
            let mut checker = Checker::new(source);
            (checker.root_value(&schema), checker.finish(()).err().unwrap_or_default())
        };
        let (mut value, errors): (Value, Vec<Diagnostic>) = kumiki_base::activity::untimed(|| read(&source));
        match last_good.get(&file.index()) {
            Some(earlier) if !errors.is_empty() || source.is_blank() => value = read(earlier).0,
            _ if errors.is_empty() => _ = last_good.insert(file.index(), Arc::clone(&source)),
            _ => {}
        }
        errors.iter().for_each(|error| core.problems.report_distinct(Code::AssetError, error));
        let encoded: Rc<[u8]> = to_bytes(&value).into();
        encodings.insert((file.index(), type_key), CachedValue { source, encoded: Rc::clone(&encoded) });
        Some(encoded)
    }
}
