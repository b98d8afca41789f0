//! Small pictures of images, models and prefabs. Each is drawn in a world of its own, one for each rendered frame.

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use foldhash::HashMap;
use kumiki::{LayerSettings, Space};
use kumiki_base::files::FileStamp;
use kumiki_render::Renderer;
use kumiki_render::extract::Extractor;
use kumiki_scene::template::prefab_file;
use kumiki_sim::{Edit, Simulation};

use super::assets::object_for;
use crate::view::{bounds_of, framing};

const SIDE: u32 = 96;

#[derive(Default)]
pub struct Thumbnails {
    /// Each with the file that it shows. An asset that cannot be shown has no texture.
    made: HashMap<String, (Option<FileStamp>, Option<TextureHandle>)>,
    wanted: Option<String>,
}

impl Thumbnails {
    pub fn get(&mut self, context: &Context, path: &str) -> Option<TextureId> {
        if !self.made.contains_key(path) && self.wanted.is_none() {
            self.wanted = Some(path.to_owned());
            context.request_repaint();
        }
        self.made.get(path)?.1.as_ref().map(TextureHandle::id)
    }

    pub fn clear(&mut self) {
        self.made.clear();
    }

    pub fn forget_changed(&mut self, simulation: &Simulation) {
        self.made.retain(|path, (known, _)| *known == stamp(simulation, path));
    }

    pub fn make_next(&mut self, context: &Context, simulation: &Simulation, renderer: &mut Renderer) {
        let Some(path) = self.wanted.take() else { return };
        // The asset's problems are reported when the scene uses it.
        let image = tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), || {
            draw(simulation, &path, renderer)
        });
        let texture = image.map(|image| context.load_texture(&path, image, TextureOptions::LINEAR));
        self.made.insert(path.clone(), (stamp(simulation, &path), texture));
    }
}

fn stamp(simulation: &Simulation, path: &str) -> Option<FileStamp> {
    FileStamp::of(&simulation.assets().folders().locate(path).ok()?)
}

fn draw(simulation: &Simulation, path: &str, renderer: &mut Renderer) -> Option<ColorImage> {
    let (object, mut preview) = (object_for(simulation, path).ok()?, simulation.for_preview());
    let layer = preview.world_mut().layers.create("preview", LayerSettings::default());
    preview.world_mut().place_layer(layer, 0);
    let is_imported = object.prefab.is_some() && !path.ends_with(".toml");
    let root = match object.prefab {
        Some(name) => {
            kumiki_scene::place_prefab(&mut preview, layer, prefab_file(simulation.assets().folders(), &name), "")
        }
        None if object.components[0].0 != "Sprite" => return None,
        None => {
            let components =
                [("Transform".to_owned(), kumiki::Value::Keep)].into_iter().chain(object.components).collect();
            preview.apply_edit(&Edit::Spawn { layer, name: String::new(), parent: None, components })
        }
    };
    let (root, mut extractor) = (root.ok()?, Extractor::default());
    preview.settle_assets();
    preview.step_in_editor(false);
    let solid = bounds_of(&preview, None, &[root]);
    if solid.is_none() && is_imported {
        // A map is drawn by its plugin, which this world does not have.
        return None;
    }
    preview.world_mut().layers[layer].settings.camera = if solid.is_some() { Space::ThreeD } else { Space::TwoD };
    // Only what is in view is listed, so a first look takes in everything.
    let everything = Some((layer, framing([glam::Vec3::splat(-1e5), glam::Vec3::splat(1e5)], true)));
    let bounds =
        solid.or_else(|| bounds_of(&preview, Some(extractor.extract(&preview, 0, 1.0, everything)), &[root]))?;
    let mut list = extractor.into_list(&preview, (layer, framing(bounds, solid.is_none())));
    list.resolution = None;
    list.layers.iter_mut().for_each(|layer| layer.fog = None);
    let picture = renderer.render(&list, SIDE, SIDE).ok()?;
    let pixels: Vec<u8> = (0..SIDE * SIDE).flat_map(|index| picture.pixel(index % SIDE, index / SIDE)).collect();
    Some(ColorImage::from_rgba_unmultiplied([SIDE as usize; 2], &pixels))
}
