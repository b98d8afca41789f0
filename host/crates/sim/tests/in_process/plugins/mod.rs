//! The plugins that are linked into the tests. Each is named after its module.
#![expect(clippy::duplicate_mod, reason = "one source makes three plugins")]

mod borrows;
mod destroyer;
mod enum_view;
#[path = "../../../../../../tests/fixtures/large_worlds.rs"]
mod large;
#[path = "view_owner.rs"]
mod owner;
mod panicking_hook;
mod queries;
pub mod raw_calls;
mod runaway;
#[path = "view_user.rs"]
mod user;

#[path = "../../../../../../tests/fixtures"]
mod coroutines {
    #[path = "coroutines.rs"]
    mod game;
}

#[path = "../../../../../../tests/fixtures"]
mod faults {
    #[path = "faults.rs"]
    mod game;
}

macro_rules! shared {
    ($class:ident $name:literal $($item:tt)*) => { #[$class] #[derive(Default)] $($item)* };
}
#[path = "../../../../../../tests/fixtures/scripted.rs"]
mod alpha;

macro_rules! shared {
    ($class:ident $name:literal $($item:tt)*) => { #[$class(of = $name)] #[derive(Default)] $($item)* };
}
#[path = "../../../../../../tests/fixtures/scripted.rs"]
mod beta;
#[path = "../../../../../../tests/fixtures/scripted.rs"]
mod gamma;
