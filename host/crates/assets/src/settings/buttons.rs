//! The names of buttons, as settings and scripts write them.

use std::sync::LazyLock;

use kumiki::{InputButton, PadButton};

static BUTTONS: LazyLock<Vec<(String, InputButton)>> =
    LazyLock::new(|| InputButton::all().map(|button| (button.name(), button)).collect());

/// Looks up a key name, a digit, or a name such as `MouseLeft` or `PadSouth`, ignoring case.
pub fn button_named(name: &str) -> Option<InputButton> {
    let is_meant = |known: &str| known.eq_ignore_ascii_case(name) || known.strip_prefix("Digit") == Some(name);
    BUTTONS.iter().find(|(known, _)| is_meant(known)).map(|&(_, button)| button)
}

pub fn button_with_code(code: u16) -> Option<InputButton> {
    BUTTONS.iter().map(|&(_, button)| button).find(|button| button.code() == code)
}

pub fn button_names<'a>() -> impl Iterator<Item = &'a str> {
    BUTTONS.iter().map(|(name, _)| name.as_str())
}

/// The gamepad button that has this code, if any.
pub fn pad_button(code: u16) -> Option<PadButton> {
    PadButton::ALL.get(usize::from(code.checked_sub(PadButton::South as u16)?)).copied()
}
