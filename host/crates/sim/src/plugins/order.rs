//! The order of processors and of handlers.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashMap;
use kumiki::abi::manifest::{CallbackInfo, Trigger};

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

/// The callbacks of a stage in running order, as places among all the modules' callbacks; or a cycle, in words.
pub fn sort(modules: &BTreeMap<String, Rc<Module>>, stage: Stage) -> Result<Vec<usize>, String> {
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
    let mut waits_for = vec![BTreeSet::new(); nodes.len()];
    let mut followers = vec![Vec::new(); nodes.len()];
    for (node, (_, info)) in nodes.iter().enumerate() {
        let before = named(&info.before).into_iter().map(|later| (node, later));
        for (earlier, later) in before.chain(named(&info.after).into_iter().map(|earlier| (earlier, node))) {
            waits_for[later].insert(earlier);
            followers[earlier].push(later);
        }
    }
    let mut ready: BTreeSet<usize> = (0..nodes.len()).filter(|&node| waits_for[node].is_empty()).collect();
    let mut sorted = Vec::with_capacity(nodes.len());
    while let Some(node) = ready.pop_first() {
        sorted.push(nodes[node].0);
        for &later in &followers[node] {
            if waits_for[later].remove(&node) && waits_for[later].is_empty() {
                ready.insert(later);
            }
        }
    }
    match waits_for.iter().position(|earlier| !earlier.is_empty()) {
        None => Ok(sorted),
        Some(stuck) => {
            Err(cycle(stuck, &waits_for).map(|node| nodes[node].1.name.as_str()).collect::<Vec<_>>().join(" -> "))
        }
    }
}

pub fn find_cycle(modules: &BTreeMap<String, Rc<Module>>) -> Option<String> {
    Stage::ALL.into_iter().find_map(|stage| sort(modules, stage).err())
}

/// Whatever is stuck waits for something else that is, so walking back must come round.
fn cycle(mut node: usize, waits_for: &[BTreeSet<usize>]) -> impl Iterator<Item = usize> {
    let mut walked = Vec::new();
    while !walked.contains(&node) {
        walked.push(node);
        node = waits_for[node].first().copied().unwrap_or(node);
    }
    walked.push(node);
    walked.into_iter().skip_while(move |&earlier| earlier != node).collect::<Vec<_>>().into_iter().rev()
}
