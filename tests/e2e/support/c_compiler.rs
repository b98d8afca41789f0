//! Builds plugins in C and C++, with the flags that the manual gives.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use super::compile::{CACHE_PATIENCE, open_cache};
use super::wine::WINE;
use super::{library_file_name, run, workspace};

static CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut headers = Xxh3::new();
    let files = WalkDir::new(include_folder()).sort_by_file_name().into_iter().flatten();
    files.filter_map(|file| fs::read(file.path()).ok()).for_each(|content| headers.write(&content));
    open_cache(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-fixtures"), headers.finish(), CACHE_PATIENCE)
});

pub fn include_folder() -> PathBuf {
    workspace().join("plugin-api/include")
}

/// Builds `tests/fixtures/c/FILE` with gcc, as the plugin that the file is named after.
#[track_caller]
pub fn c_plugin(file: &str, flags: &[&str]) -> PathBuf {
    c_plugin_by("gcc", file, &fs::read_to_string(workspace().join("tests/fixtures/c").join(file)).unwrap(), flags)
}

/// `compiler` is `gcc` or `clang`. The flag `-fvisibility=default` also leaves out the version script.
#[track_caller]
pub fn c_plugin_by(compiler: &str, file: &str, source: &str, flags: &[&str]) -> PathBuf {
    let (name, extension) = file.split_once('.').unwrap();
    let program = match (compiler, extension, WINE.is_some()) {
        (_, "c", true) => "x86_64-w64-mingw32-gcc",
        (_, _, true) => "x86_64-w64-mingw32-g++",
        (_, "c", _) => compiler,
        ("gcc", ..) => "g++",
        _ => "clang++",
    };
    let mut key = Xxh3::new();
    (program, file, source, flags).hash(&mut key);
    let folder = CACHE.join(format!("{name}-{:016x}", key.finish()));
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    let library = folder.join(library_file_name(name));
    if !library.exists() {
        fs::write(folder.join(file), source).unwrap();
        let mut command = Command::new(program);
        command.arg(if extension == "c" { "-std=c11" } else { "-std=c++20" }).arg("-I").arg(include_folder());
        command.args(["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-fvisibility=hidden"]).args(flags);
        if WINE.is_some() {
            command.arg("-static");
        } else if !flags.contains(&"-fvisibility=default") {
            command.arg(format!("-Wl,--version-script={}", include_folder().join("kumiki.map").display()));
        }
        run(command.args([file, "-lm", "-o", "unfinished.tmp"]).current_dir(&folder)).success();
        fs::rename(folder.join("unfinished.tmp"), &library).unwrap();
    }
    library
}
