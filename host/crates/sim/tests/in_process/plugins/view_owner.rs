//! Owns the types that `user` has views of.

use kumiki::prelude::*;

kumiki::plugin!();

/// `asleep` lies where a view of `mass` and `kind` alone has padding.
#[component]
#[derive(Default)]
#[repr(C)]
struct Body {
    mass: f32,
    kind: u8,
    asleep: bool,
    charge: i16,
}

#[component]
#[derive(Default)]
struct Bag {
    weight: i32,
    label: String,
    items: Vec<String>,
}

#[resource]
#[derive(Default)]
struct Weather {
    wind: f32,
    forecast: Vec<String>,
}

#[message]
struct Parcel {
    postage: i32,
    stamps: Vec<String>,
}

impl Default for Parcel {
    fn default() -> Self {
        Self { postage: 7, stamps: Vec::new() }
    }
}

#[component]
#[derive(Default)]
struct Address {
    of_body: usize,
}

#[processor]
fn note_addresses(bodies: Query<(&Body, &mut Address)>) {
    bodies.into_iter().for_each(|(body, address)| address.of_body = std::ptr::from_ref(body).addr());
}

#[handler(after = "user.stamp")]
fn receive(parcel: &Parcel) {
    info!("{} {:?}", parcel.postage, parcel.stamps);
}
