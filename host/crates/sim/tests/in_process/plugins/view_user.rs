//! Uses views of the types of `owner`, in the way that `Case.name` names.

use std::sync::atomic::{AtomicU32, Ordering};

use kumiki::prelude::*;

kumiki::plugin!();

#[component(of = "owner.Body")]
#[derive(Debug, Default)]
#[repr(C)]
struct Whole {
    mass: f32,
    kind: u8,
    asleep: bool,
    charge: i16,
}

/// It has the owner's size, alignment and offsets, but not all its fields.
#[component(of = "owner.Body")]
#[derive(Debug, Default)]
#[repr(C)]
struct Partial {
    mass: f32,
    kind: u8,
}

#[component(of = "owner.Body")]
#[derive(Debug, Default)]
#[repr(C)]
struct Reordered {
    charge: i16,
    asleep: bool,
    kind: u8,
    mass: f32,
}

#[component(of = "owner.Bag")]
#[derive(Debug, Default)]
struct Bag {
    items: Vec<String>,
    label: String,
}

#[component(of = "owner.Address")]
#[derive(Default)]
struct Address {
    of_body: usize,
}

#[component(of = "Mesh")]
#[derive(Debug, Default)]
struct Paint {
    color: Color,
}

/// Its skipped field makes each copy begin as a default value.
#[component(of = "Mesh")]
struct Brittle {
    color: Color,
    #[field(skip)]
    _note: String,
}

static COPIES_LEFT: AtomicU32 = AtomicU32::new(u32::MAX);

impl Default for Brittle {
    fn default() -> Self {
        assert!(COPIES_LEFT.fetch_sub(1, Ordering::Relaxed) > 0, "it broke");
        Self { color: Color::WHITE, _note: String::new() }
    }
}

#[resource(of = "owner.Weather")]
#[derive(Debug, Default)]
struct Weather {
    forecast: Vec<String>,
}

#[message(of = "owner.Parcel")]
#[derive(Default)]
struct Parcel {
    stamps: Vec<String>,
}

#[resource]
#[derive(Default)]
struct Case {
    name: String,
}

#[handler]
fn stamp(parcel: &mut Parcel) {
    parcel.stamps.push("handled".into());
}

#[processor]
fn use_views(cx: &Context, case: &mut Case) -> Result {
    let chest = cx.find("chest").unwrap();
    match std::mem::take(&mut case.name).as_str() {
        "address" => {
            info!("{}", std::ptr::from_ref(&*cx.get::<Whole>(chest)?).addr() == cx.get::<Address>(chest)?.of_body)
        }
        "get" => {
            info!("{:?}", cx.get::<Whole>(chest)?);
            info!("{:?}", cx.get::<Partial>(chest)?);
            info!("{:?}", cx.get::<Reordered>(chest)?);
            info!("{:?}", cx.get::<Bag>(chest)?);
            info!("{:?}", cx.resource::<Weather>()?);
        }
        "query" => {
            for (whole, partial, reordered, bag) in cx.query::<(&Whole, &Partial, &Reordered, Option<&Bag>)>()? {
                info!("{} {} {} {:?}", whole.mass, partial.kind, reordered.charge, bag.map(|bag| &bag.items));
            }
        }
        "patch whole" => cx.patch(chest, |body: &mut Whole| body.mass += 1.0),
        "patch partial" => cx.patch(chest, |body: &mut Partial| *body = Partial { mass: body.mass * 2.0, kind: 9 }),
        "patch reordered" => cx.patch(chest, |body: &mut Reordered| body.charge -= 10),
        "patch lists" => {
            cx.patch(chest, |bag: &mut Bag| {
                bag.items.push("lamp".into());
                bag.label += " and heavy";
            });
            cx.patch_resource(|weather: &mut Weather| weather.forecast.push("snow".into()));
        }
        "spawn" => {
            let bag = Bag { items: vec!["map".into()], label: "new".into() };
            let gift = cx.spawn(cx.layer_of(chest)?, "gift", (Partial { mass: 4.0, kind: 2 }, bag));
            cx.get_mut::<Bag>(gift)?.items.push("pen".into());
            info!("{:?}", cx.get::<Bag>(gift)?.items);
        }
        "send" => cx.broadcast(Parcel { stamps: vec!["sent".into()] }),
        "write copy" => {
            cx.get_mut::<Paint>(chest)?.color = Color::RED;
            info!("{}", cx.get::<Mesh>(chest)?.color == Color::RED);
        }
        "write copies" => cx.query::<&mut Paint>()?.iter_mut().for_each(|paint| paint.color = Color::BLUE),
        "fail to copy" => {
            COPIES_LEFT.store(1, Ordering::Relaxed);
            info!("{}", cx.query::<&mut Brittle>().is_err());
            cx.query::<&mut Mesh>()?.iter_mut().for_each(|mesh| mesh.color = Color::BLUE);
        }
        "alias" => {
            let _writing = cx.get_mut::<Paint>(chest)?;
            info!("{:?}", cx.get::<Mesh>(chest).map_err(|error| error.kind()));
        }
        _ => {}
    }
    Ok(())
}
