//! Tracks how the ground under a character moves.

use kumiki::prelude::*;
use rapier3d::prelude::{self as rapier, Vector};

use crate::convert::{ToKumiki, ToRapier, object_of};
use crate::hierarchy::Node;

/// A point that is fixed to the ground and moves with it.
#[derive(Default, Field)]
pub struct GroundContact {
    pub ground: Object,
    on_ground: Vec3,
    in_world: Vec3,
    carrier: Option<Carrier>,
}

/// The same point, fixed to the nearest ancestor that moves both the character and its ground.
#[derive(Default, Field)]
struct Carrier {
    object: Object,
    on_carrier: Vec3,
    in_world: Vec3,
}

impl GroundContact {
    pub fn new(cx: &Context, character: Node, ground: &rapier::Collider, spot: Vector) -> Self {
        let on_ground = ground.position().inverse_transform_point(spot);
        // Converting back gives exactly the bits that `shift` will compute if the ground does not move.
        let in_world = (ground.position() * on_ground).to_kumiki();
        let carrier = common_ancestor(cx, character, object_of(ground)).map(|object| {
            let place = Node::of(cx, object).world_place(cx);
            let on_carrier = place.inverse_transform_point(in_world);
            Carrier { object, on_carrier, in_world: place.transform_point(on_carrier) }
        });
        Self { ground: object_of(ground), on_ground: on_ground.to_kumiki(), in_world, carrier }
    }

    /// How far the point has moved, less what the character has already moved with its parents.
    pub fn shift(&self, cx: &Context, character: Node, ground: &rapier::Collider) -> Vec3 {
        let shift = (ground.position() * self.on_ground.to_rapier()).to_kumiki() - self.in_world;
        let carrier = self.carrier.as_ref().filter(|it| character.ancestors(cx).any(|parent| parent == it.object));
        let moved = |it: &Carrier| Node::of(cx, it.object).world_place(cx).transform_point(it.on_carrier) - it.in_world;
        shift - carrier.map_or(Vec3::ZERO, moved)
    }
}

fn common_ancestor(cx: &Context, character: Node, ground: Object) -> Option<Object> {
    let holds_ground = |&parent: &Object| parent == ground || Node::of(cx, ground).ancestors(cx).any(|it| it == parent);
    character.ancestors(cx).find(holds_ground)
}
