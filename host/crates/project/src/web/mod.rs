//! A game for browsers: the engine and the plugins as WebAssembly, the page around them, and the server of `dev --web`.

mod engine;
mod plugins;
mod relocation;
mod server;
mod site;
mod watching;

pub(crate) use engine::Engine;
pub use server::serve;
pub(crate) use site::SiteBuilder;

#[derive(Clone, PartialEq)]
pub(crate) enum Purpose {
    Pack,
    /// The page follows the server's changes, and starts with this scene and seed, if any.
    Dev {
        scene: Option<String>,
        seed: Option<u64>,
    },
}

/// Names a file by its content, so that no cache can mix two versions of a game.
fn short_hash(bytes: &[u8]) -> String {
    format!("{:016x}", kumiki_base::files::content_hash(bytes) as u64)
}
