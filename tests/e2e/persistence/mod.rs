//! Saves, the profile, and files of earlier releases.

mod data_loss;
mod frozen;
mod packed;
mod pending_requests;
mod profile;
mod saves;
mod toml_formats;
