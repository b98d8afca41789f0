//! Checkpoints: all the state that later frames depend on, apart from code, assets and settings.

use kumiki::Field;
use kumiki::value::Bytes;
use kumiki_base::Result;
use kumiki_builtins::input::{Input, InputSnapshot};
use kumiki_sim::{Build, Simulation, Snapshot};
use kumiki_world::{Shared, counting_copies};

type Profile = Vec<(String, Bytes)>;

/// A checkpoint in memory, which shares with the one before it what has not changed.
#[derive(Default)]
pub struct Checkpoint {
    pub snapshot: Snapshot,
    pub(crate) profile: Shared<Profile>,
    input: InputSnapshot,
    /// How many bytes it does not share.
    pub copied: usize,
}

/// A whole checkpoint. The field names are part of the recording format.
#[derive(Clone, Default, Field)]
pub struct EncodedCheckpoint {
    snapshot: Bytes,
    profile: Profile,
    input: InputSnapshot,
    pub builds: Vec<Build>,
}

impl Checkpoint {
    /// Fails if a plugin's code panics while serializing its data.
    pub fn take(sim: &mut Simulation) -> Result<Self> {
        let (parts, copied) = counting_copies(|| -> Result<_> {
            let (profile, input) = take_profile_and_input(sim)?;
            let size = profile.iter().map(|(_, encoded)| encoded.0.capacity()).sum();
            Ok((sim.checkpoint()?, Shared::new(profile, size), input))
        });
        parts.map(|(snapshot, profile, input)| Self { snapshot, profile, input, copied })
    }

    /// Restores the simulation to this checkpoint, with the code that is loaded now.
    pub fn restore(&self, sim: &mut Simulation) -> Result<()> {
        restore_profile_and_input(sim, &self.profile, &self.input)?;
        sim.rewind(&self.snapshot)
    }
}

impl EncodedCheckpoint {
    /// Fails as [`Checkpoint::take`] does.
    pub fn take(sim: &mut Simulation) -> Result<Self> {
        let (profile, input) = take_profile_and_input(sim)?;
        Ok(Self { snapshot: Bytes(sim.snapshot()?), profile, input, builds: sim.builds() })
    }

    pub(crate) fn restore(&self, sim: &mut Simulation) -> Result<()> {
        self.restore_input_and_profile(sim)?;
        sim.restore(&self.snapshot.0)
    }

    pub(crate) fn restore_input_and_profile(&self, sim: &mut Simulation) -> Result<()> {
        restore_profile_and_input(sim, &self.profile, &self.input)
    }
}

fn take_profile_and_input(sim: &mut Simulation) -> Result<(Profile, InputSnapshot)> {
    sim.write_profile();
    Ok((sim.world().encoded_resources(true)?, sim.subsystem::<Input>().snapshot()))
}

fn restore_profile_and_input(sim: &mut Simulation, profile: &Profile, input: &InputSnapshot) -> Result<()> {
    sim.split::<Input>().0.restore(input);
    sim.restore_profile(profile)
}
