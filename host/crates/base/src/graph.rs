//! Topological sorting.

use std::collections::BTreeSet;

/// A dependency cycle: each node must come before the next, and the last node repeats the first.
#[derive(Debug, PartialEq, Eq)]
pub struct Cycle(pub Vec<usize>);

/// Sorts the nodes `0..count` so that the first node of each edge comes before the second. Lower numbers win ties.
pub fn topological_sort(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Result<Vec<usize>, Cycle> {
    let (mut waits_for, mut successors) = (vec![BTreeSet::new(); count], vec![Vec::new(); count]);
    for (earlier, later) in edges {
        waits_for[later].insert(earlier);
        successors[earlier].push(later);
    }
    let mut ready: BTreeSet<usize> = (0..count).filter(|&node| waits_for[node].is_empty()).collect();
    let mut sorted = Vec::with_capacity(count);
    while let Some(node) = ready.pop_first() {
        sorted.push(node);
        for &later in &successors[node] {
            if waits_for[later].remove(&node) && waits_for[later].is_empty() {
                ready.insert(later);
            }
        }
    }
    let Some(mut node) = waits_for.iter().position(|earlier| !earlier.is_empty()) else { return Ok(sorted) };
    // Every remaining node waits for another remaining node, so walking backward must reach a cycle.
    let mut walked = Vec::new();
    while !walked.contains(&node) {
        walked.push(node);
        node = waits_for[node].first().copied().unwrap_or(node);
    }
    let cycle: Vec<usize> = walked.into_iter().skip_while(|&earlier| earlier != node).chain([node]).collect();
    Err(Cycle(cycle.into_iter().rev().collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_decide_and_numbers_break_ties() {
        assert_eq!(topological_sort(4, [(3, 0), (2, 1), (3, 0)]), Ok(vec![2, 1, 3, 0]));
    }

    #[test]
    fn a_cycle_leaves_out_what_only_waits_for_it() {
        assert_eq!(topological_sort(4, [(1, 0), (1, 2), (2, 3), (3, 1)]), Err(Cycle(vec![1, 2, 3, 1])));
        assert_eq!(topological_sort(1, [(0, 0)]), Err(Cycle(vec![0, 0])));
    }
}
