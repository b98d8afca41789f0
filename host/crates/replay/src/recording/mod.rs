//! Recordings: a run in a file, which is written during play and compared with the simulation during replay.

mod file;
mod playback;
mod recorder;

use kumiki::Field;
use kumiki_assets::Settings;
use kumiki_base::files::{content_hash, read_bytes};
use kumiki_sim::{Digest, DigestFields, ExternalRead, Simulation};
pub use playback::Playback;
pub(crate) use playback::differences;
pub use recorder::Recorder;

use crate::{EncodedCheckpoint, ReplayEvent};

/// The fields that the digests of format 1 cover.
const FORMAT_1_FIELDS: &str = include_str!("format_1_fields.txt");

/// The variant names are part of the file format.
#[derive(Default, Field)]
enum Record {
    /// The game shut down normally.
    #[default]
    End,
    Start(Box<Start>),
    /// Written before the event is applied, so that a replay reproduces a crash.
    #[field(name = "Deed")]
    ReplayEvent(ReplayEvent),
    /// A read made during the preceding replay event.
    #[field(name = "Answer")]
    ExternalRead(ExternalRead),
    /// The names of the parts of the digests that follow.
    Parts(Vec<String>),
    /// Written after each frame.
    Digest(Digest),
}

#[derive(Default, Field)]
struct Start {
    engine: String,
    settings: Settings,
    seed: u64,
    /// The scene that the run began with, unless it began from a save.
    scene: Option<String>,
    #[field(name = "moment")]
    checkpoint: EncodedCheckpoint,
    digest: Digest,
    /// The fields that the digests cover. Format 1 does not store them, and uses [`FORMAT_1_FIELDS`].
    fields: DigestFields,
    assets: Vec<(String, u64)>,
}

/// Each file under `assets`, of the game or a mod, with its hash.
fn asset_hashes(simulation: &Simulation) -> Vec<(String, u64)> {
    let folders = simulation.assets().folders();
    let hash = |path: &str| Some(content_hash(&read_bytes(&folders.locate(path).ok()?, file::SIZE_LIMIT).ok()?) as u64);
    let on_disk = folders.list("").into_iter().filter(|path| folders.carried(path).is_none());
    on_disk.map(|path| (path.clone(), hash(&path).unwrap_or_default())).collect()
}

#[cfg(test)]
mod tests {
    use kumiki_assets::AssetFolders;
    use kumiki_builtins::SUBSYSTEMS;
    use kumiki_sim::SimulationOptions;

    use super::*;

    #[test]
    fn every_field_that_the_first_release_compared_is_still_there() {
        let folder = tempfile::tempdir().unwrap();
        let (folders, settings, profile) =
            (AssetFolders::new(folder.path()), Settings::default(), folder.path().into());
        let options =
            SimulationOptions { subsystems: &SUBSYSTEMS, folders, settings, profile, seed: 0, parallel: false };
        let fields = Simulation::new(options).digest_fields();
        assert_eq!(FORMAT_1_FIELDS.split_whitespace().find(|&field| !fields.0.contains(field)), None);
    }
}
