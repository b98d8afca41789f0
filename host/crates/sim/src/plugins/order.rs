//! The order of processors and of handlers.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use kumiki::abi::manifest::{CallbackInfo, Trigger};
use kumiki_base::graph::{Cycle, topological_sort};

use crate::Module;

/// Callbacks that are ordered among themselves. A name from another stage counts as absent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Processors { late: bool },
    Handlers,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Processors { late: false }, Self::Processors { late: true }, Self::Handlers];

    fn of(trigger: Trigger) -> Option<Self> {
        match trigger {
            Trigger::Processor { late, .. } => Some(Self::Processors { late }),
            Trigger::Handler { .. } => Some(Self::Handlers),
            _ => None,
        }
    }
}

/// Returns a stage's callbacks in running order, as indices into all the modules' callbacks, or the names in a cycle.
pub fn sort(modules: &BTreeMap<String, Rc<Module>>, stage: Stage) -> Result<Vec<usize>, Vec<&str>> {
    let all = modules.values().flat_map(|module| &module.manifest.callbacks).enumerate();
    // This order is the tie-break: by plugin name, then by source.
    let nodes: Vec<(usize, &CallbackInfo)> = all.filter(|(_, info)| Stage::of(info.trigger) == Some(stage)).collect();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
    for (node, (_, info)) in nodes.iter().enumerate() {
        by_name.entry(&info.name).or_default().push(node);
    }
    let named = |names: &[String]| -> Vec<usize> {
        names.iter().filter_map(|name| by_name.get(name.as_str())).flatten().copied().collect()
    };
    let edges = nodes.iter().enumerate().flat_map(|(node, (_, info))| {
        let before = named(&info.before).into_iter().map(move |later| (node, later));
        before.chain(named(&info.after).into_iter().map(move |earlier| (earlier, node)))
    });
    match topological_sort(nodes.len(), edges) {
        Ok(sorted) => Ok(sorted.into_iter().map(|node| nodes[node].0).collect()),
        Err(Cycle(cycle)) => Err(cycle.into_iter().map(|node| nodes[node].1.name.as_str()).collect()),
    }
}

pub fn find_cycle(modules: &BTreeMap<String, Rc<Module>>) -> Option<Vec<&str>> {
    Stage::ALL.into_iter().find_map(|stage| sort(modules, stage).err())
}
