//! What is in a model file, and its animations.

use kumiki::abi::models::Models;

pub static TABLE: Models = Models {};
