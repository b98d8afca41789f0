//! What one camera can see, and the assets that it is drawn with.

use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4};
use kumiki::{Asset, Layer, Material, Object, RenderGroups, ShaderParams};
use kumiki_assets::LoadState;
use kumiki_builtins::cameras::groups_of;
use kumiki_builtins::drawings::{Drawing, Drawings};
use kumiki_importers::Image;
use kumiki_importers::shader::{Shader, ShaderKind};
use kumiki_sim::Simulation;
use kumiki_world::{Builtins, TableId, TypeKey, World};

use super::{ColorCache, enabled_column};
use crate::{MaterialKey, MaterialParams, ShaderData, ShaderImages};

pub static CHECKERS: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::placeholder()));

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub simulation: &'a Simulation,
    pub layer: Layer,
    pub groups: u32,
    /// The cameras' targets that have been rendered before this view.
    pub targets: &'a [(Asset, Arc<Image>)],
    pub shows_anchored: bool,
    pub shows_unanchored: bool,
}

/// The components that give one object its surface.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub material: &'a Material,
    pub params: Option<&'a ShaderParams>,
}

/// The columns of one table that decide how its objects are drawn. Each is empty if the table does not have it.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub materials: &'a [Material],
    params: &'a [ShaderParams],
    pub groups: &'a [RenderGroups],
    camera_groups: u32,
}

impl<'a> Columns<'a> {
    #[inline]
    pub fn is_seen(&self, row: usize) -> bool {
        self.groups.get(row).copied().unwrap_or_default().mask & self.camera_groups != 0
    }

    #[inline]
    pub fn surface(&self, row: usize) -> Option<Surface<'a>> {
        self.materials.get(row).map(|material| Surface { material, params: self.params.get(row) })
    }
}

impl<'a> Scope<'a> {
    pub fn world(&self) -> &'a World {
        self.simulation.world()
    }

    /// Whether the camera sees what has no `RenderGroups`, such as effects and debug lines.
    pub fn sees_ungrouped(&self) -> bool {
        self.groups & RenderGroups::default().mask != 0 && self.shows_unanchored
    }

    pub fn sees(&self, object: Object) -> bool {
        let world = self.world();
        world.layer_of(object) == Some(self.layer)
            && world.is_active(object)
            && groups_of(world, object, world.types.key_of::<RenderGroups>()) & self.groups != 0
    }

    pub fn columns(&self, table: TableId) -> Columns<'a> {
        let world = self.world();
        Columns {
            materials: enabled_column(world, table, Builtins::MATERIAL).unwrap_or_default(),
            params: enabled_column(world, table, world.types.key_of::<ShaderParams>()).unwrap_or_default(),
            groups: enabled_column(world, table, world.types.key_of::<RenderGroups>()).unwrap_or_default(),
            camera_groups: self.groups,
        }
    }

    /// The drawings that the camera sees, each with its owner.
    pub fn drawings(self) -> impl Iterator<Item = (Object, &'a Drawing)> {
        self.simulation.subsystem::<Drawings>().all().filter(move |&(owner, _)| self.sees(owner))
    }

    pub fn params_of(&self, object: Object) -> Option<&'a ShaderParams> {
        self.enabled(object, self.world().types.key_of::<ShaderParams>())
    }

    pub fn surface_of(&self, object: Object) -> Option<Surface<'a>> {
        self.enabled(object, Builtins::MATERIAL).map(|material| Surface { material, params: self.params_of(object) })
    }

    pub fn image(&self, asset: Asset) -> LoadState<Image> {
        let target = self.targets.iter().find(|(name, _)| *name == asset);
        target.map_or_else(|| self.simulation.assets().get(asset), |(_, image)| LoadState::Ready(Arc::clone(image)))
    }

    /// Returns `None` while an asset is loading.
    pub fn material_key(&self, Surface { material, params }: Surface<'_>) -> Option<MaterialKey> {
        let Material { shader, image, unlit, blend, .. } = *material;
        let shader = match (shader != Asset::NONE).then(|| self.simulation.assets().get::<Shader>(shader)) {
            None => Some(None),
            Some(LoadState::Loading) => None,
            Some(LoadState::Ready(shader)) if shader.kind == ShaderKind::Material => Some(Some(shader)),
            Some(_) => Some(Some(Arc::clone(Shader::placeholder()))),
        };
        // Request every asset before returning early for any, so that they load in parallel.
        let images = self.shader_images(image, shader.as_ref().and_then(Option::as_deref), params);
        let (shader, images) = (shader?, images?);
        let unlit = unlit || shader.as_ref().is_some_and(|shader| Arc::ptr_eq(shader, Shader::placeholder()));
        Some(MaterialKey { shader, images, unlit, blend })
    }

    /// Returns `None` while one of them is loading.
    pub fn shader_images(
        &self,
        own: Asset,
        shader: Option<&Shader>,
        params: Option<&ShaderParams>,
    ) -> Option<ShaderImages> {
        let named = shader.iter().flat_map(|shader| &shader.images).map(|name| params?.images.get(name).copied());
        let (mut images, mut is_loading) = (ShaderImages::default(), false);
        for (slot, asset) in images.iter_mut().zip([Some(own)].into_iter().chain(named)) {
            match asset.filter(|&asset| asset != Asset::NONE).map(|asset| self.image(asset)) {
                None => {}
                Some(LoadState::Loading) => is_loading = true,
                Some(LoadState::Failed) => *slot = Some(Arc::clone(&CHECKERS)),
                Some(LoadState::Ready(image)) => *slot = Some(image),
            }
        }
        (!is_loading).then_some(images)
    }

    fn enabled<T: 'static>(&self, object: Object, ty: TypeKey) -> Option<&'a T> {
        self.world().builtin_ref(object, ty).filter(|_| self.world().enabled(object, ty) == Some(true))
    }
}

impl Surface<'_> {
    /// Adds the object's own values to `data`, and returns their offset.
    pub fn add_to(&self, data: &mut ShaderData, key: &MaterialKey, colors: &mut ColorCache) -> u32 {
        let Material { params, emission, emission_intensity, roughness, metallic, tiling, .. } = *self.material;
        let emission = Vec3::from_slice(&colors.linear(emission)) * emission_intensity;
        let offset = data.add_material(MaterialParams {
            params: Vec4::from_array(params),
            emission,
            roughness,
            metallic,
            tiling,
        });
        key.shader.as_ref().zip(self.params).inspect(|(shader, params)| data.add_values(shader, params));
        offset
    }
}
