//! The TOML files that plugins read as types of their own.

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
    /// By the file, and by a number that stands for the type while its build is loaded.
    forms: HashMap<(u32, usize), Fitted>,
    /// The last version of each file that had no mistakes.
    good: HashMap<u32, Arc<Source>>,
}

/// One version of a file, as one type reads it.
struct Fitted {
    source: Arc<Source>,
    form: Rc<[u8]>,
}

impl Subsystem for DataFiles {
    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn types_changed(&mut self, _core: &mut Core<'_>) {
        self.forms.clear();
    }
}

impl DataFiles {
    /// The file in the value form. With mistakes in it, that is its last good version, or else the parts that fit.
    pub(crate) fn data_file(
        &mut self,
        core: &mut Core<'_>,
        file: Asset,
        type_key: usize,
        schema: impl FnOnce() -> Schema,
    ) -> Option<Rc<[u8]>> {
        let DataFiles { forms, good } = self;
        // The library forgets its last good version when it frees a file.
        let source = core.assets.wait::<Source>(file).ok().or_else(|| good.get(&file.index()).cloned())?;
        let known = forms.get(&(file.index(), type_key)).filter(|known| Arc::ptr_eq(&known.source, &source));
        if let Some(Fitted { form, .. }) = known {
            return Some(Rc::clone(form));
        }
        let schema = schema();
        let read = |source: &Source| {
            let mut checker = Checker::new(source);
            (checker.root_value(&schema), checker.finish(()).err().unwrap_or_default())
        };
        let (mut value, errors): (Value, Vec<Diagnostic>) = kumiki_base::activity::untimed(|| read(&source));
        match good.get(&file.index()) {
            Some(earlier) if !errors.is_empty() || source.is_blank() => value = read(earlier).0,
            _ if errors.is_empty() => _ = good.insert(file.index(), Arc::clone(&source)),
            _ => {}
        }
        errors.iter().for_each(|error| core.problems.report_distinct(Code::AssetError, error));
        let form: Rc<[u8]> = to_bytes(&value).into();
        forms.insert((file.index(), type_key), Fitted { source, form: Rc::clone(&form) });
        Some(form)
    }
}
