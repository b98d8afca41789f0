//! Imports the meshes and skins that the scene's nodes use.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Mat4;
use gltf::json::{self, Index};
use kumiki_base::Context;

use super::document::Document;
use super::materials::UsedMaterials;
use super::meshes::{self, MeshInfo};
use super::nodes::NodeMap;
use super::{Result, check_finite, invalid, item};
use crate::model::{Bounds, Joint, ModelFile, Part, Skin};

/// Fills in the parts, meshes and skins, and the morph weights of the rest pose.
pub fn read(document: &Document<'_>, node_map: &NodeMap, model: &mut ModelFile) -> Result<UsedMaterials> {
    let (meshes, skins, materials) = Default::default();
    let mut reader = PartReader { document, node_map, model, meshes, mesh_infos: Vec::new(), skins, materials };
    node_map.in_scene.iter().try_for_each(|&node| reader.add(node).context(format_args!("node {node}")))?;
    Ok(reader.materials)
}

struct PartReader<'a> {
    document: &'a Document<'a>,
    node_map: &'a NodeMap,
    model: &'a mut ModelFile,
    /// Maps the file's indices to the model's.
    meshes: HashMap<usize, usize>,
    mesh_infos: Vec<MeshInfo>,
    skins: HashMap<usize, usize>,
    materials: UsedMaterials,
}

impl PartReader<'_> {
    fn add(&mut self, index: Index<json::Node>) -> Result<()> {
        let Document { root, limits, .. } = self.document;
        let node = &root.nodes[index.value()];
        let Some(mesh_index) = node.mesh else { return Ok(()) };
        let mesh = self.mesh(mesh_index)?;
        let primitives = &self.model.meshes[mesh].primitives;
        if primitives.is_empty() {
            return Ok(());
        }
        limits.drawn_primitives.count(primitives.len())?;
        limits.drawn_indices.count(primitives.iter().map(|it| it.indices.len().max(it.vertices.len())).sum())?;

        let given = node.weights.as_ref().or(root.meshes[mesh_index.value()].weights.as_ref());
        let (weights, first) =
            (given.into_iter().flatten().copied().chain([0.0].into_iter().cycle()), self.weight_count());
        self.model.rest.weights.extend(weights.take(self.mesh_infos[mesh].targets));
        check_finite(&self.model.rest.weights[first..])?;

        let skin = node.skin.map(|skin| self.bind(skin, mesh)).transpose()?.flatten();
        let part = Part { node: self.node_map.index_of(root, index)?, mesh, skin, weights: first..self.weight_count() };
        Arc::make_mut(&mut self.model.nodes)[part.node].weights = part.weights.clone();
        self.model.parts.push(part);
        Ok(())
    }

    fn weight_count(&self) -> usize {
        self.model.rest.weights.len()
    }

    fn mesh(&mut self, index: Index<json::Mesh>) -> Result<usize> {
        if let Some(&known) = self.meshes.get(&index.value()) {
            return Ok(known);
        }
        let source = item(&self.document.root.meshes, index, "mesh")?;
        let (mut mesh, info) =
            meshes::read(self.document, source, &mut self.materials).context(format_args!("mesh {index}"))?;
        let names = self.document.extras.target_names.get(index.value());
        let name = |target: usize| names.and_then(|it| it.get(target).cloned()).unwrap_or_else(|| target.to_string());
        mesh.target_names = (0..info.targets).map(name).collect();
        self.meshes.insert(index.value(), self.mesh_infos.len());
        self.model.meshes.push(Arc::new(mesh));
        self.mesh_infos.push(info);
        Ok(self.mesh_infos.len() - 1)
    }

    /// Returns `None` for a mesh without joints, which follows its node instead.
    fn bind(&mut self, index: Index<json::Skin>, mesh: usize) -> Result<Option<usize>> {
        let source = item(&self.document.root.skins, index, "skin")?;
        let (moved, count) = (&self.mesh_infos[mesh].joint_bounds, source.joints.len());
        if moved.is_empty() {
            return Ok(None);
        }
        if moved.len() > count {
            return Err(invalid(format_args!(
                "joint {} is out of range, as skin {index} has {count}",
                moved.len() - 1
            )));
        }
        self.document.limits.joints.count(count)?;
        let skin_index = *self.skins.entry(index.value()).or_insert(self.model.skins.len());
        if skin_index == self.model.skins.len() {
            let joints = self.joints(source).context(format_args!("skin {index}"))?;
            let first_joint = self.model.skins.last().map_or(0, |last| last.first_joint + last.joints.len());
            self.model.skins.push(Skin { joints, first_joint });
        }
        let joints = self.model.skins[skin_index].joints.iter_mut();
        joints.zip(moved).for_each(|(joint, &moved)| joint.bounds = joint.bounds.union(moved));
        Ok(Some(skin_index))
    }

    fn joints(&self, source: &json::Skin) -> Result<Vec<Joint>> {
        let matrices = source.inverse_bind_matrices.map(|it| self.document.accessor(it, &[16])).transpose()?;
        if matrices.as_ref().is_some_and(|matrices| matrices.count < source.joints.len()) {
            return Err(invalid("it has fewer inverse bind matrices than joints"));
        }
        let joint = |(index, &node): (usize, &Index<json::Node>)| {
            let mut matrix = Mat4::IDENTITY.to_cols_array();
            matrices.iter().try_for_each(|matrices| matrices.read(index, &mut matrix))?;
            let node = self.node_map.index_of(&self.document.root, node)?;
            Ok(Joint { node, inverse_bind: Mat4::from_cols_array(&matrix), bounds: Bounds::EMPTY })
        };
        source.joints.iter().enumerate().map(joint).collect()
    }
}
