//! Imports glTF meshes: vertices, indices and morph targets.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::Vec3;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use kumiki_base::{Context, diagnostic};

use super::accessor::Accessor;
use super::document::Document;
use super::limits::MORPH_TARGETS;
use super::materials::UsedMaterials;
use super::topology::{as_list, list_length};
use super::{Result, invalid, valid_enum};
use crate::model::{Bounds, ModelMesh, ModelVertex, MorphDelta, Primitive};

/// What a part needs to know about its mesh.
pub struct MeshInfo {
    pub targets: usize,
    /// The bounds of the vertices that each joint moves. Empty if the mesh has no joints.
    pub joint_bounds: Vec<Bounds>,
}

pub fn read(
    document: &Document<'_>,
    source: &json::Mesh,
    materials: &mut UsedMaterials,
) -> Result<(ModelMesh, MeshInfo)> {
    let targets = source.primitives.iter().filter_map(|it| it.targets.as_ref()).map(Vec::len).max().unwrap_or(0);
    if targets > MORPH_TARGETS {
        return Err(diagnostic!("it is over the limit of {MORPH_TARGETS} morph targets").help("export it with fewer"));
    }
    let (mut mesh, mut info) = (ModelMesh::default(), MeshInfo { targets, joint_bounds: Vec::new() });
    let has_joints = source.primitives.iter().any(|primitive| attribute(primitive, Semantic::Joints(0)).is_some());
    for (index, source) in source.primitives.iter().enumerate() {
        let read = primitive(document, source, targets, materials).context(format_args!("primitive {index}"));
        let Some(mut primitive) = read? else { continue };
        for (index, vertex) in primitive.vertices.iter().enumerate() {
            let extent = morph_bounds(&primitive, index);
            primitive.bounds = primitive.bounds.union(extent);
            for (&joint, _) in
                vertex.joints.iter().zip(vertex.weights).filter(|&(_, weight)| has_joints && weight > 0.0)
            {
                let (joint, bounds) = (usize::from(joint), &mut info.joint_bounds);
                bounds.resize(bounds.len().max(joint + 1), Bounds::EMPTY);
                bounds[joint] = bounds[joint].union(extent);
            }
        }
        mesh.bounds = mesh.bounds.union(primitive.bounds);
        mesh.primitives.push(primitive);
    }
    Ok((mesh, info))
}

/// The bounds of the positions that morph targets can move a vertex to.
fn morph_bounds(primitive: &Primitive, vertex: usize) -> Bounds {
    let position = Vec3::from(primitive.vertices[vertex].position);
    let moves = primitive.morphs.chunks(primitive.vertices.len()).map(|target| Vec3::from(target[vertex].position));
    moves.fold(Bounds { min: position, max: position }, |bounds, by| Bounds {
        min: bounds.min + by.min(Vec3::ZERO),
        max: bounds.max + by.max(Vec3::ZERO),
    })
}

fn attribute(primitive: &json::mesh::Primitive, semantic: Semantic) -> Option<Index<json::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// Returns `None` if the primitive would draw nothing.
fn primitive(
    document: &Document<'_>,
    source: &json::mesh::Primitive,
    targets: usize,
    materials: &mut UsedMaterials,
) -> Result<Option<Primitive>> {
    let Some(positions) = attribute(source, Semantic::Positions) else { return Ok(None) };
    let count = document.accessor(positions, &[3]).context("POSITION")?.count;
    let mode = valid_enum(&source.mode, "mode")?;
    let index_accessor = source.indices.map(|it| document.accessor(it, &[1])).transpose().context("indices")?;
    document.limits.indices.count(list_length(mode, index_accessor.as_ref().map_or(count, |it| it.count)))?;
    let indices = index_accessor.map_or_else(|| Ok((0..count as u32).collect()), |it| it.all_indices());
    let (topology, mut indices) = as_list(mode, indices.context("indices")?);
    let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else { return Ok(None) };
    if last as usize >= count {
        return Err(invalid(format_args!("index {last} is out of range, as there are {count} vertices")));
    }
    // Some exporters give every primitive all the vertices of the file.
    indices.iter_mut().for_each(|index| *index -= first);
    let attributes = AttributeReader { document, source, count, used: first as usize..last as usize + 1 };
    Ok(Some(Primitive {
        topology,
        vertices: attributes.vertices()?,
        indices,
        material: materials.index_of(&document.root, source.material)?,
        has_normals: attribute(source, Semantic::Normals).is_some(),
        morphs: attributes.morphs(targets)?,
        bounds: Bounds::EMPTY,
    }))
}

/// Reads the vertex attributes of a primitive.
struct AttributeReader<'a> {
    document: &'a Document<'a>,
    source: &'a json::mesh::Primitive,
    count: usize,
    used: Range<usize>,
}

impl AttributeReader<'_> {
    fn vertices(&self) -> Result<Vec<ModelVertex>> {
        type Field = fn(&mut ModelVertex) -> &mut [f32];
        let fields: [(Semantic, &[usize], Field); 6] = [
            (Semantic::Positions, &[3], |vertex| &mut vertex.position),
            (Semantic::Normals, &[3], |vertex| &mut vertex.normal),
            (Semantic::Tangents, &[4], |vertex| &mut vertex.tangent),
            (Semantic::TexCoords(0), &[2], |vertex| &mut vertex.uvs[0]),
            (Semantic::TexCoords(1), &[2], |vertex| &mut vertex.uvs[1]),
            (Semantic::Colors(0), &[3, 4], |vertex| &mut vertex.color),
        ];
        self.document.limits.vertices.count(self.used.len())?;
        let plain = ModelVertex { color: [1.0; 4], weights: [1.0, 0.0, 0.0, 0.0], ..ModelVertex::zeroed() };
        let mut vertices = vec![plain; self.used.len()];
        for (semantic, widths, field) in fields {
            let name = semantic.to_string();
            self.fill(attribute(self.source, semantic), widths, vertices.iter_mut().map(field)).context(name)?;
        }
        self.read_influences(&mut vertices).context("JOINTS and WEIGHTS")?;
        Ok(vertices)
    }

    /// Keeps the four joints with the largest weights, out of up to eight.
    fn read_influences(&self, vertices: &mut [ModelVertex]) -> Result<()> {
        let mut sets = Vec::new();
        for set in 0..2 {
            match [Semantic::Joints(set), Semantic::Weights(set)].map(|semantic| attribute(self.source, semantic)) {
                [Some(joints), Some(weights)] => sets.push((self.open(joints, &[4])?, self.open(weights, &[4])?)),
                [None, None] => {}
                _ => return Err(invalid("one is present without the other")),
            }
        }
        for (index, vertex) in self.used.clone().zip(vertices).take_while(|_| !sets.is_empty()) {
            let (mut joints, mut weights) = ([0.0; 8], [0.0; 8]);
            for (slot, set) in sets.iter().enumerate() {
                set.0.read(index, &mut joints[4 * slot..][..4])?;
                set.1.read(index, &mut weights[4 * slot..][..4])?;
            }
            let mut influences: [(f32, f32); 8] = std::array::from_fn(|slot| (weights[slot], joints[slot]));
            influences.sort_by(|one, other| other.0.total_cmp(&one.0));
            let total: f64 = influences[..4].iter().map(|&(weight, _)| f64::from(weight.max(0.0))).sum();
            for (slot, &(weight, joint)) in influences[..4].iter().enumerate().filter(|(_, it)| it.0 > 0.0) {
                (vertex.joints[slot], vertex.weights[slot]) = (joint as u16, (f64::from(weight) / total) as f32);
            }
        }
        Ok(())
    }

    fn morphs(&self, targets: usize) -> Result<Vec<MorphDelta>> {
        let Some(sources) = self.source.targets.as_ref().filter(|it| !it.is_empty()) else { return Ok(Vec::new()) };
        self.document.limits.morphs.count(targets * self.used.len())?;
        let mut morphs = vec![MorphDelta::default(); targets * self.used.len()];
        // Missing normals must stay zero.
        let has_normals = attribute(self.source, Semantic::Normals).is_some();
        for (index, (source, deltas)) in sources.iter().zip(morphs.chunks_mut(self.used.len())).enumerate() {
            let normals = source.normals.filter(|_| has_normals);
            self.fill(source.positions, &[3], deltas.iter_mut().map(|delta| &mut delta.position[..]))
                .and_then(|()| self.fill(normals, &[3], deltas.iter_mut().map(|delta| &mut delta.normal[..])))
                .context(format_args!("morph target {index}"))?;
        }
        Ok(morphs)
    }

    fn fill<'out>(
        &self,
        accessor: Option<Index<json::Accessor>>,
        widths: &[usize],
        fields: impl Iterator<Item = &'out mut [f32]>,
    ) -> Result<()> {
        let Some(accessor) = accessor.map(|accessor| self.open(accessor, widths)).transpose()? else { return Ok(()) };
        self.used.clone().zip(fields).try_for_each(|(index, field)| accessor.read(index, field))
    }

    fn open(&self, index: Index<json::Accessor>, widths: &[usize]) -> Result<Accessor<'_>> {
        let accessor = self.document.accessor(index, widths)?;
        if accessor.count < self.count {
            return Err(invalid(format_args!(
                "accessor {index} has {} items for {} vertices",
                accessor.count, self.count
            )));
        }
        Ok(accessor)
    }
}
