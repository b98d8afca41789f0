//! What the inspector's panels show and do, through the script lines that do the same.

mod reports;
mod writing;

use std::path::PathBuf;

use crate::support::plugin;

fn watched(cfgs: &[&str]) -> PathBuf {
    plugin("watched", "inspector_reports", cfgs)
}
