//! Imports the node hierarchy.

use foldhash::HashMap;
use glam::{Mat4, Quat, Vec3};
use gltf::json::{self, Index, Root};
use kumiki::Transform;
use kumiki_base::Context;

use super::document::Document;
use super::{Result, check_finite, components, invalid, item};
use crate::model::clip::rotation;
use crate::model::pose::decompose;
use crate::model::{ModelFile, Node};

/// Maps the file's node indices to the model's, in which parents come before their children.
pub struct NodeMap {
    /// Indexed by the node's index in the file.
    remap: Vec<usize>,
    /// The file's indices of the nodes in the scene.
    pub in_scene: Vec<Index<json::Node>>,
}

impl NodeMap {
    pub fn index_of(&self, root: &Root, node: Index<json::Node>) -> Result<usize> {
        item(&root.nodes, node, "node").map(|_| self.remap[node.value()])
    }
}

/// Nodes outside the scene are kept too, because they may be joints.
pub fn read(document: &Document<'_>, model: &mut ModelFile) -> Result<NodeMap> {
    let root = &document.root;
    document.limits.nodes.count(root.nodes.len())?;
    let parents = parents(root)?;
    let order = parents_first(root, &parents)?;
    let mut remap = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new_index, &index)| remap[index] = new_index);

    let mut is_in_scene = scene_roots(root)?;
    let (mut nodes, mut indices) = (Vec::with_capacity(order.len()), HashMap::default());
    for &index in &order {
        is_in_scene[index] |= parents[index].is_some_and(|parent| is_in_scene[parent]);
        let parent = parents[index].map(|parent| remap[parent]);
        let node = node(&root.nodes[index], parent).context(format_args!("node {index}"))?;
        let mut unique_name = if node.name.is_empty() { format!("node {index}") } else { node.name.clone() };
        while indices.contains_key(&unique_name) {
            unique_name = format!("{unique_name}.{index}");
        }
        indices.insert(unique_name.clone(), nodes.len());
        let (components, extras) =
            (components::read(root, &root.nodes[index]), document.extras.nodes.get(&index).cloned());
        nodes.push(Node { unique_name, is_in_scene: is_in_scene[index], components, extras, ..node });
    }
    (model.nodes, model.node_indices) = (nodes.into(), indices.into());
    let in_scene =
        order.into_iter().filter(|&index| is_in_scene[index]).map(|index| Index::new(index as u32)).collect();
    Ok(NodeMap { remap, in_scene })
}

fn parents(root: &Root) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            item(&root.nodes, child, "node").context(format_args!("the children of node {index}"))?;
            if let Some(other) = parents[child.value()].replace(index) {
                return Err(invalid(format_args!(
                    "node {child} is a child of node {other} and of node {index}, so it is shared or in a cycle"
                )));
            }
        }
    }
    Ok(parents)
}

/// Breadth first, so that a deep hierarchy cannot overflow the stack.
fn parents_first(root: &Root, parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let mut order: Vec<usize> = (0..parents.len()).filter(|&index| parents[index].is_none()).collect();
    let mut is_reached = vec![false; parents.len()];
    let mut next = 0;
    while let Some(&index) = order.get(next) {
        order.extend(root.nodes[index].children.iter().flatten().map(Index::value));
        (is_reached[index], next) = (true, next + 1);
    }
    let Some(unreached) = is_reached.iter().position(|&is_reached| !is_reached) else { return Ok(order) };
    // The node is in or below a cycle, so walking up once per node in the file must end inside the cycle.
    let in_cycle = (0..parents.len()).fold(unreached, |index, _| parents[index].unwrap_or(index));
    Err(invalid(format_args!("node {in_cycle} is its own ancestor, in a cycle")))
}

/// In a file without scenes, every node is shown.
fn scene_roots(root: &Root) -> Result<Vec<bool>> {
    let named = root.scene.map(|scene| item(&root.scenes, scene, "scene")).transpose()?;
    let scene = named.or(root.scenes.first());
    let mut is_root = vec![scene.is_none(); root.nodes.len()];
    for &node in scene.iter().flat_map(|scene| &scene.nodes) {
        item(&root.nodes, node, "node").context("the scene")?;
        is_root[node.value()] = true;
    }
    Ok(is_root)
}

fn node(source: &json::Node, parent: Option<usize>) -> Result<Node> {
    let quat = source.rotation.map(|quat| quat.0);
    check_finite(source.translation.iter().chain(&source.scale).flatten())?;
    check_finite(quat.iter().flatten().chain(source.matrix.iter().flatten()))?;
    let matrix = source.matrix.as_ref().map(Mat4::from_cols_array).filter(|matrix| *matrix != Mat4::IDENTITY);
    let transform = matrix.as_ref().map(decompose).unwrap_or(Transform {
        rotation: quat.map_or(Quat::IDENTITY, |quat| rotation(&quat)),
        position: source.translation.map_or(Vec3::ZERO, Vec3::from),
        scale: source.scale.map_or(Vec3::ONE, Vec3::from),
    });
    Ok(Node { name: source.name.clone().unwrap_or_default(), parent, transform, matrix, ..Node::default() })
}
