//! The errors of opening a window and drawing into it.

use kumiki_render::RenderError;

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("there is no display to open a window on ({0}). Run on a desktop, or use `--headless`")]
    NoDisplay(String),
    #[error(
        "a library that windows need is missing ({0}). Install it (on Debian or Ubuntu: `sudo apt-get install \
         libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0`), or use `--headless`"
    )]
    MissingLibrary(String),
    #[error("the window could not be opened: {0}. Use `--headless` to run without one")]
    Refused(String),
    #[error("the window cannot be drawn into: {0}. Update the graphics driver, or use `--headless`")]
    Surface(String),
    #[error(transparent)]
    Render(#[from] RenderError),
}
