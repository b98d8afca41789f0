//! The mesh of one node as a model of its own, such as `kit.glb#Door`.

use std::sync::{Arc, OnceLock};

use kumiki_assets::{AssetData, LoadContext};
use kumiki_base::Result;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ModelFile, Node, Part, Skin};

/// Made on first use, since most models are only ever drawn whole.
pub(super) struct SinglePart {
    whole: Arc<ModelFile>,
    part: usize,
    model: OnceLock<Arc<ModelFile>>,
}

/// The whole model comes first.
pub fn import_with_parts(path: &str, cx: &mut LoadContext) -> Result<Vec<kumiki_assets::Part>> {
    let whole = Arc::new(ModelFile::load(path, cx)?);
    let named = |name: &str, content| kumiki_assets::Part {
        name: name.to_owned(),
        noun: ModelFile::NOUN,
        content,
        version: None,
    };
    let singles = whole.parts.iter().enumerate().map(|(part, Part { node, .. })| {
        let single = SinglePart { whole: Arc::clone(&whole), part, model: OnceLock::new() };
        named(&whole.nodes[*node].unique_name, Arc::new(single) as _)
    });
    Ok([named("", Arc::clone(&whole) as _)].into_iter().chain(singles).collect())
}

impl SinglePart {
    pub(super) fn model(&self) -> Arc<ModelFile> {
        Arc::clone(self.model.get_or_init(|| Arc::new(self.cut_out())))
    }

    /// A rigid mesh is in the space of its node. A skinned one keeps the whole skeleton.
    fn cut_out(&self) -> ModelFile {
        let (whole, part) = (&self.whole, &self.whole.parts[self.part]);
        let Node { name, unique_name, .. } = &whole.nodes[part.node];
        let mut model = ModelFile {
            parts: vec![Part { node: 0, mesh: 0, skin: None, weights: 0..part.weights.len() }],
            meshes: vec![Arc::clone(&whole.meshes[part.mesh])],
            materials: Arc::clone(&whole.materials),
            nodes: Arc::new(vec![Node { name: name.clone(), unique_name: unique_name.clone(), ..Node::default() }]),
            version: xxh3_64_with_seed(unique_name.as_bytes(), whole.version()).into(),
            ..ModelFile::default()
        };
        if let Some(skin) = part.skin {
            (model.parts[0].node, model.parts[0].skin) = (part.node, Some(0));
            (model.nodes, model.node_indices) = (Arc::clone(&whole.nodes), Arc::clone(&whole.node_indices));
            model.skins.push(Skin { first_joint: 0, ..whole.skins[skin].clone() });
        }
        model.rest.weights = whole.rest.weights[part.weights.clone()].to_vec();
        model.compute_rest_pose();
        model
    }
}
