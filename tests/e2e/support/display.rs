//! An X server of the test's own, with a keyboard to press and a screen to read.

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

use super::system::eventually;
use super::{Background, Image, run};

pub struct Display {
    _server: Background,
    folder: TempDir,
    name: String,
}

impl Display {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let number_file = folder.path().join("number");
        let mut command = Command::new("Xvfb");
        // The server picks a free number, and prints it once it takes connections.
        command.args(["-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset", "-nolisten", "tcp", "-fbdir"]);
        let mut server = Background::spawn(command.arg(folder.path()).stdout(File::create(&number_file).unwrap()));
        let number = || fs::read_to_string(&number_file).unwrap();
        server.wait_until("a display number", |_| number().ends_with('\n'));
        Self { _server: server, name: format!(":{}", number().trim()), folder }
    }

    /// Makes `command` open its windows here.
    pub fn attach<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET")
    }

    /// Gives what it prints.
    #[track_caller]
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        run(self.attach(Command::new("xdotool").args(arguments))).success().stdout
    }

    /// Waits for the window with this title, puts it at the screen's corner with the focus, and gives its id.
    #[track_caller]
    pub fn take_window(&self, title: &str) -> String {
        eventually("the window", || self.find_window(title).is_some());
        let window = self.find_window(title).unwrap();
        self.xdotool(&["windowmove", &window, "0", "0", "windowfocus", "--sync", &window]);
        window
    }

    /// The id of the visible window with this title.
    pub fn find_window(&self, title: &str) -> Option<String> {
        let search = ["search", "--onlyvisible", "--name", &format!("^{title}$")];
        run(self.attach(Command::new("xdotool").args(search))).stdout.lines().next().map(str::to_owned)
    }

    /// The whole screen, which the server keeps in a file in the XWD format.
    pub fn screen(&self) -> Image {
        let bytes = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(bytes.as_chunks().0[index]) as usize;
        let (header_size, width, height, palette_size) = (word(0), word(4), word(5), word(19) * 12);
        let (is_big_endian, bits_per_pixel) = (word(7) == 1, word(11));
        assert_eq!(bits_per_pixel, 32);
        let rgb = |&[a, b, c, d]: &[u8; 4]| if is_big_endian { [b, c, d] } else { [c, b, a] };
        let pixels = bytes[header_size + palette_size..].as_chunks().0.iter().map(rgb).collect();
        Image { width, height, pixels }
    }
}
