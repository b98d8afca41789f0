//! The assets that plugins make: their importers and generators, and the meshes and images that they set.

mod arguments;
mod contents;
mod model_prefab;
mod output;
mod prefab;
mod run;

use std::sync::Arc;
use std::time::Duration;

use kumiki::abi::manifest::ExtensionKind;
use kumiki_assets::{Importer, Importers};
use kumiki_importers::BUILTIN_IMPORTERS;
use kumiki_sim::{Core, Extension, Subsystem, SubsystemRegistry};

/// How long an import may take, unless the settings have `hang_seconds`.
const LIMIT_SECONDS: f64 = 60.0;

/// An unchanged build keeps its importers, so that its assets are not made again.
pub struct Imports(Vec<(Arc<Extension>, Arc<Importer>)>);

impl Subsystem for Imports {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&run::TABLE);
        registry.add_capability(&contents::TABLE);
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self(Vec::new())
    }

    fn add_importers(&mut self, importers: &mut Importers, core: &mut Core<'_>) {
        let limit = Duration::from_secs_f64(core.settings.hang_seconds.unwrap_or(LIMIT_SECONDS));
        let pair = |extension: &Arc<Extension>| {
            let known = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, extension)).cloned();
            known.unwrap_or_else(|| (Arc::clone(extension), importer(Arc::clone(extension), limit)))
        };
        self.0 = core.extensions().filter(|it| it.info.kind != ExtensionKind::Job).map(pair).collect();
        self.0.sort_by(|left, right| left.0.info.name.cmp(&right.0.info.name));
        importers.0.extend([&*model_prefab::IMPORTER].into_iter().chain(&*BUILTIN_IMPORTERS).cloned());
        importers.0.extend(self.0.iter().map(|(_, importer)| Arc::clone(importer)));
    }

    fn end_frame(&mut self, core: &mut Core<'_>) {
        core.assets.retain_set(|owner| core.world.objects.is_alive(owner) || core.removed.contains(owner));
    }

    fn world_replaced(&mut self, core: &mut Core<'_>) {
        core.assets.retain_set(|_| false);
    }
}

fn importer(extension: Arc<Extension>, limit: Duration) -> Arc<Importer> {
    let info = &extension.info;
    Arc::new(Importer {
        names: [&info.name].into_iter().chain(&info.was).cloned().collect(),
        endings: info.endings.clone(),
        kind: output::kind(info.output),
        is_builtin: false,
        run: Box::new(move |path, cx| run::import(&extension, path, cx, limit)),
        to_prefab: None,
    })
}
