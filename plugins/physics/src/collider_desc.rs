//! The description that a rapier collider is built from.

use kumiki::prelude::*;
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, ActiveHooks, CoefficientCombineRule, ColliderBuilder, InteractionGroups,
    RigidBodyHandle,
};

use crate::bodies::BodyLink;
use crate::checks::{check_position, check_surface};
use crate::components::{BodyKind, Collider, ColliderShape, Outline};
use crate::convert::user_data;
use crate::heights::Heights;
use crate::one_way::ONE_WAY;
use crate::place::Place;
use crate::shapes::build_shape;

/// A collider is rebuilt when any of these fields changes.
#[derive(Default, PartialEq, Field)]
pub struct ColliderDesc {
    #[field(serde)]
    pub body: Option<RigidBodyHandle>,
    settings: Collider,
    points: Vec<Vec2>,
    heights: Option<u64>,
    scale: Vec3,
    sheared: Option<Mat3>,
    model_version: Option<u64>,
    is_dynamic: bool,
    pub is_character: bool,
}

impl ColliderDesc {
    pub fn new(cx: &Context, object: Object, settings: &Collider, place: &Place, body: Option<&BodyLink>) -> Self {
        let (mut settings, is_mesh) = (*settings, settings.shape == ColliderShape::Mesh);
        if is_mesh && settings.model == Asset::NONE {
            let whole = |_| cx.get::<ModelRoot>(object).map(|root| root.path);
            settings.model = cx.get::<Model>(object).map(|model| model.path).or_else(whole).unwrap_or(Asset::NONE);
        }
        let has_model = is_mesh && settings.model != Asset::NONE;
        let has_outline = matches!(settings.shape, ColliderShape::Polygon | ColliderShape::Chain);
        Self {
            points: has_outline
                .then(|| Some(cx.get::<Outline>(object).ok()?.points.clone()))
                .flatten()
                .unwrap_or_default(),
            heights: (settings.shape == ColliderShape::HeightField)
                .then(|| Some(cx.get::<Heights>(object).ok()?.checksum()))
                .flatten(),
            body: body.and_then(|body| body.handle),
            settings,
            scale: place.scale,
            sheared: place.sheared,
            model_version: has_model.then(|| cx.model_version(settings.model).ok()).flatten(),
            is_dynamic: body.is_some_and(|body| body.settings.kind == BodyKind::Dynamic),
            is_character: body.is_some_and(|body| body.is_character),
        }
    }

    pub fn build(&self, cx: &Context, object: Object) -> Result<ColliderBuilder> {
        let settings = &self.settings;
        check_surface(settings)?;
        check_position("`offset`", settings.offset)?;
        let stretched = Place { scale: self.scale, sheared: self.sheared, ..Place::default() };
        let heights = self.heights.and_then(|_| Some(Heights::clone(&*cx.get(object).ok()?))).unwrap_or_default();
        let is_empty = || cx.model_triangles(settings.model).is_ok_and(|it| it.indices.is_empty());
        let shape =
            match build_shape(cx, settings, &self.points, &heights, &stretched, self.is_dynamic || self.is_character) {
                // A generated level can have nothing solid in it.
                Err(_) if self.model_version.is_some() && is_empty() => {
                    return Ok(ColliderBuilder::default().user_data(user_data(object)).enabled(false));
                }
                shape => shape?,
            };
        // By default, rapier only checks pairs that include a dynamic body.
        let pairs = if settings.sensor || self.is_character {
            ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED
        } else {
            ActiveCollisionTypes::default()
        };
        let groups =
            InteractionGroups::all().with_memberships(settings.groups.into()).with_filter(settings.mask.into());
        Ok(ColliderBuilder::new(shape)
            .user_data(user_data(object) | if settings.one_way { ONE_WAY } else { 0 })
            .active_hooks(if settings.one_way {
                ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS
            } else {
                ActiveHooks::empty()
            })
            .sensor(settings.sensor)
            // The mass is set on the body.
            .density(0.0)
            .friction(settings.friction)
            .friction_combine_rule(CoefficientCombineRule::GeometricMean)
            .restitution(settings.bounce)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .collision_groups(groups)
            .active_collision_types(pairs)
            .active_events(ActiveEvents::COLLISION_EVENTS))
    }
}
