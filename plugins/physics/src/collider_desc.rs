//! The description that a rapier collider is built from.

use kumiki::prelude::*;
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, CoefficientCombineRule, ColliderBuilder, InteractionGroups, RigidBodyHandle,
};

use crate::bodies::BodyLink;
use crate::checks::{check_position, check_surface};
use crate::components::{BodyKind, Collider, ColliderShape};
use crate::convert::user_data;
use crate::place::Place;
use crate::shapes::build_shape;

/// A collider is rebuilt when any of these fields changes.
#[derive(Default, PartialEq, Field)]
pub struct ColliderDesc {
    #[field(serde)]
    pub body: Option<RigidBodyHandle>,
    settings: Collider,
    scale: Vec3,
    sheared: Option<Mat3>,
    model_version: Option<u64>,
    is_dynamic: bool,
    is_character: bool,
}

impl ColliderDesc {
    pub fn new(cx: &Context, object: Object, settings: &Collider, place: &Place, body: Option<&BodyLink>) -> Self {
        let (mut settings, is_mesh) = (*settings, settings.shape == ColliderShape::Mesh);
        if is_mesh && settings.model == Asset::NONE {
            settings.model = cx.get::<Model>(object).map_or(Asset::NONE, |model| model.path);
        }
        let has_model = is_mesh && settings.model != Asset::NONE;
        Self {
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
        let shape = build_shape(cx, settings, &stretched, self.is_dynamic || self.is_character)?;
        // By default, rapier only checks pairs that include a dynamic body.
        let pairs = if settings.sensor || self.is_character {
            ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED
        } else {
            ActiveCollisionTypes::default()
        };
        let groups =
            InteractionGroups::all().with_memberships(settings.groups.into()).with_filter(settings.mask.into());
        Ok(ColliderBuilder::new(shape)
            .user_data(user_data(object))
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
