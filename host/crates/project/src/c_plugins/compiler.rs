//! Compiles and links one plugin. A step is skipped if its command and the content of its inputs are the same.

use std::ffi::OsString;
use std::fs::{self, File};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, io, thread};

use kumiki_base::files::{FileStamp, content_hash};
use kumiki_native::platform::library_file_name;
use kumiki_native::watch::StopSignal;

use super::{BUILD_FOLDER, Compiled, INCLUDE, Language, create_build_folder, dependencies, plugin_name};
use crate::ProjectError;
use crate::api::API_FOLDER;
use crate::error::cannot;
use crate::process::Process;
use crate::progress::Progress;
use crate::sources::{hash_files, list_crate_files};

const COMPILE_FLAGS: &str = "-g -fPIC -fvisibility=hidden -Wall -Wextra";
/// Only the entry point is exported, so that the library can be unloaded and shares no static with its next build.
const LINK_FLAGS: &str = cfg_select! {
    windows => "-shared -static",
    target_os = "macos" => "-shared -Wl,-exported_symbol,_kumiki_find -Wl,-rpath,@loader_path",
    _ => "-shared -Wl,--version-script=.kumiki/api/include/kumiki.map -Wl,--no-undefined -Wl,-rpath,$ORIGIN",
};

#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    /// Commands run here and have relative paths, which then appear in messages.
    pub(crate) game: &'a Path,
    pub(crate) profile: &'static str,
    pub(crate) in_background: bool,
}

pub(super) struct Unit {
    pub(super) source: PathBuf,
    pub(super) command: Vec<OsString>,
    object: PathBuf,
}

fn words(text: &str) -> Vec<OsString> {
    text.split_whitespace().map(OsString::from).collect()
}

/// The words of an environment variable, as Make would split them.
fn setting(variable: &str, default: &str) -> Vec<OsString> {
    words(&env::var(variable).ok().filter(|value| !value.trim().is_empty()).unwrap_or(default.to_owned()))
}

fn driver(language: Language) -> Vec<OsString> {
    match language {
        Language::C => setting("CC", if cfg!(windows) { "gcc" } else { "cc" }),
        Language::Cpp => setting("CXX", if cfg!(windows) { "g++" } else { "c++" }),
    }
}

impl Compiler<'_> {
    fn output_folder(&self, folder: &Path) -> PathBuf {
        format!("{BUILD_FOLDER}/{}/{}", self.profile, plugin_name(folder)).into()
    }

    pub(super) fn units(&self, folder: &Path) -> Vec<Unit> {
        let relative = |path: &Path| path.strip_prefix(self.game).unwrap_or(path).to_owned();
        let unit = |source: PathBuf| {
            let (language, source) = (Language::of_source(&source)?, relative(&source));
            let object = format!("{:08x}.o", content_hash(source.as_os_str().as_encoded_bytes()) as u64);
            let object = self.output_folder(folder).join(object);
            let (standard, flags) = match language {
                Language::C => {
                    ("-std=gnu11 -Werror=implicit-function-declaration -Werror=incompatible-pointer-types", "CFLAGS")
                }
                Language::Cpp => ("-std=gnu++20 -fvisibility-inlines-hidden", "CXXFLAGS"),
            };
            let level = if self.profile == "dev" { "-O0" } else { "-O2 -g0" };
            let mut command = [driver(language), words(&format!("{standard} {COMPILE_FLAGS} {level}"))].concat();
            let included = [Path::new(API_FOLDER).join("include"), INCLUDE.into(), relative(folder).join(".kumiki")];
            command.extend(included.into_iter().flat_map(|folder| ["-I".into(), folder.into()]));
            command.extend(setting(flags, ""));
            command.extend(["-c".into(), source.clone().into(), "-o".into(), object.clone().into()]);
            Some(Unit { source, command, object })
        };
        list_crate_files(folder).files.into_keys().filter_map(unit).collect()
    }

    pub(super) fn build(
        &self,
        folder: &Path,
        progress: &mut Progress,
        stop: &StopSignal,
    ) -> Result<Compiled, ProjectError> {
        let (output_folder, units) = (self.output_folder(folder), self.units(folder));
        create_build_folder(self.game, &output_folder)?;
        let lock_file = self.game.join(&output_folder).join("lock");
        let lock = File::create(&lock_file).map_err(cannot("write", &lock_file))?;
        // On a file system without locks the build goes ahead.
        _ = lock.lock();
        progress.set_activity(&plugin_name(folder));

        let inputs = |unit: &Unit| dependencies::read(self.game, &unit.object.with_extension(dependencies::EXTENSION));
        let stale = Vec::from_iter(units.iter().filter(|it| !self.is_fresh(&it.object, &it.command, &inputs(it))));
        let (mut output, mut succeeded, started) = (String::new(), true, SystemTime::now());
        for together in stale.chunks(thread::available_parallelism().map_or(1, NonZero::get)) {
            // A compiler that fails may remove its list of headers, and the old list must still be watched.
            let new_rule = |unit: &Unit| unit.object.with_extension("new");
            let running = Vec::from_iter(together.iter().map(|unit| {
                let listing = [words("-MMD -MT object -MF"), vec![new_rule(unit).into()]].concat();
                self.start(&unit.object, &[&unit.command[..], &listing].concat())
            }));
            for (unit, process) in together.iter().zip(running) {
                let is_compiled = finish(process, &mut output, progress, stop)?;
                let rule = self.game.join(&unit.object).with_extension(dependencies::EXTENSION);
                _ = fs::rename(self.game.join(new_rule(unit)), rule);
                let inputs = inputs(unit);
                // If a source was saved meanwhile, it is unknown which version the compiler has read.
                if is_compiled && !inputs.iter().filter_map(|it| FileStamp::of(it)).any(|it| it.changed_after(started))
                {
                    self.record(&unit.object, &unit.command, &inputs)?;
                }
                succeeded &= is_compiled;
            }
        }

        let library = output_folder.join(library_file_name(&plugin_name(folder)));
        let has_cpp = units.iter().any(|unit| Language::of_source(&unit.source) == Some(Language::Cpp));
        let mut link = [driver(if has_cpp { Language::Cpp } else { Language::C }), words(LINK_FLAGS)].concat();
        link.extend(units.iter().map(|unit| unit.object.clone().into()));
        link.extend([words("-lm"), setting("LDFLAGS", ""), vec!["-o".into(), library.clone().into()]].concat());
        let objects = Vec::from_iter(units.iter().map(|unit| self.game.join(&unit.object)));
        let is_fresh = succeeded && self.is_fresh(&library, &link, &objects);
        if succeeded && !is_fresh {
            succeeded = finish(self.start(&library, &link), &mut output, progress, stop)?;
            succeeded.then(|| self.record(&library, &link, &objects)).transpose()?;
        }
        Ok(Compiled { library: succeeded.then(|| self.game.join(library)), is_fresh, output })
    }

    fn start(&self, result: &Path, words: &[OsString]) -> Result<Process, String> {
        _ = fs::remove_file(self.record_file(result));
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).arg("-fdiagnostics-color=always").current_dir(self.game);
        Process::start(&mut command, self.in_background).map_err(|error| {
            let cause = if error.kind() == io::ErrorKind::NotFound {
                "it is not on the PATH".into()
            } else {
                error.to_string()
            };
            format!(
                "error: cannot run {}: {cause}; install gcc or clang, or name a compiler in CC or CXX\n",
                words[0].display()
            )
        })
    }

    fn record_file(&self, result: &Path) -> PathBuf {
        self.game.join(result).with_extension("inputs")
    }

    fn fingerprint(&self, command: &[OsString], inputs: &[PathBuf]) -> String {
        format!("{:032x} {command:?}", hash_files(self.game, inputs))
    }

    fn is_fresh(&self, result: &Path, command: &[OsString], inputs: &[PathBuf]) -> bool {
        let recorded = fs::read_to_string(self.record_file(result));
        self.game.join(result).is_file() && recorded.is_ok_and(|it| it == self.fingerprint(command, inputs))
    }

    fn record(&self, result: &Path, command: &[OsString], inputs: &[PathBuf]) -> Result<(), ProjectError> {
        let file = self.record_file(result);
        fs::write(&file, self.fingerprint(command, inputs)).map_err(cannot("write", &file))
    }
}

/// Appends what the process has printed, and returns whether it has succeeded.
fn finish(
    process: Result<Process, String>,
    output: &mut String,
    progress: &mut Progress,
    stop: &StopSignal,
) -> Result<bool, ProjectError> {
    let (printed, succeeded) = match process {
        Ok(process) => process.finish(progress, stop).map(|it| (it.stdout + &it.stderr, it.succeeded))?,
        Err(message) => (message, false),
    };
    // Several source files can have the same error in a header.
    if !output.contains(&printed) {
        output.push_str(&printed);
    }
    Ok(succeeded)
}
