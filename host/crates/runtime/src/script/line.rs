//! The grammar of a script line.

use std::ops::RangeInclusive;
use std::path::Path;

use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};
use kumiki_sim::inspect::Target;
use serde_json::Value as Json;

use super::input;
use super::panels::{self, PanelCommand};
use super::words::{json, sole_name, target, uncommented, unquoted, word};

const COMMANDS: &[&str] = &[
    "step",
    "get",
    "set",
    "expect",
    "scene",
    "rescan",
    "dump",
    "stats",
    "screenshot",
    "listen",
    "save",
    "load",
    "rewind",
    "seek",
    "loop",
    "timeline",
];

pub enum Line<'a> {
    Step(u64),
    /// One of [`input::COMMANDS`] and its arguments, whose meaning depends on the game's actions.
    Input(&'a str, &'a str),
    PanelCommand(PanelCommand<'a>),
    Get(Target<'a>),
    Set(Target<'a>, Json),
    Expect(Target<'a>, Json),
    Scene(&'a str),
    Rescan,
    Dump,
    Stats,
    Screenshot(&'a Path),
    Listen(u64, &'a Path),
    Save(&'a Path),
    Load(&'a Path),
    Rewind(u64),
    Seek(u64),
    /// `None` for `loop off`.
    Loop(Option<RangeInclusive<u64>>),
    Timeline,
}

impl<'a> Line<'a> {
    /// Whether it changes the game without running a frame.
    pub fn is_edit(&self) -> bool {
        matches!(
            self,
            Self::Input(..)
                | Self::Set(..)
                | Self::Scene(_)
                | Self::Rescan
                | Self::PanelCommand(PanelCommand::Write(..) | PanelCommand::Plugin(..) | PanelCommand::Restart(_))
                | Self::Load(_)
                | Self::Rewind(_)
                | Self::Seek(_)
                | Self::Loop(_)
        )
    }

    /// Returns `None` for an empty line or a comment.
    pub fn parse(text: &'a str) -> Result<Option<Self>> {
        let (command, rest) = word(text.trim());
        let usage = |arguments: &str| diagnostic!("write it as `{}`", [command, arguments].join(" ").trim_end());
        let needs = |arguments: &str| if rest.is_empty() { Err(usage(arguments)) } else { Ok(unquoted(rest)) };
        let alone = |line: Self| if uncommented(rest).is_empty() { Ok(line) } else { Err(usage("")) };
        let frames = || {
            uncommented(rest).parse::<u64>().map_err(|_| diagnostic!("{}, with a whole number of frames", usage("N")))
        };
        let with_value = || {
            let (target, value) =
                target(rest).filter(|(_, value)| !value.is_empty()).ok_or_else(|| usage("OBJECT TYPE.FIELD JSON"))?;
            Ok::<_, Diagnostic>((target, json(value)?))
        };
        Ok(Some(match command {
            _ if command.is_empty() || command.starts_with('#') => return Ok(None),
            "step" => Self::Step(frames()?),
            "rewind" => Self::Rewind(frames()?),
            "seek" => Self::Seek(frames()?),
            "loop" => match word(uncommented(rest)) {
                ("off", "") => Self::Loop(None),
                (from, to) => match (from.parse(), to.parse()) {
                    (Ok(from), Ok(to)) => Self::Loop(Some(from..=to)),
                    _ => return Err(diagnostic!("{}, with two frames, or as `loop off`", usage("FROM TO"))),
                },
            },
            "timeline" => alone(Self::Timeline)?,
            _ if input::COMMANDS.contains(&command) => Self::Input(command, uncommented(rest)),
            _ if panels::COMMANDS.contains(&command) => {
                Self::PanelCommand(PanelCommand::parse(command, rest).map_err(usage)?)
            }
            "get" => match target(rest) {
                Some((target, rest)) if uncommented(rest).is_empty() => Self::Get(target),
                _ => return Err(usage("OBJECT TYPE.FIELD")),
            },
            "set" => with_value().map(|(target, value)| Self::Set(target, value))?,
            "expect" => with_value().map(|(target, value)| Self::Expect(target, value))?,
            "scene" => Self::Scene(sole_name(rest).ok_or_else(|| usage("NAME"))?),
            "rescan" => alone(Self::Rescan)?,
            "dump" => alone(Self::Dump)?,
            "stats" => alone(Self::Stats)?,
            "listen" => match (word(rest).0.parse(), word(rest).1) {
                (Ok(frames), file) if !file.is_empty() => Self::Listen(frames, Path::new(unquoted(file))),
                _ => return Err(diagnostic!("{}, with a whole number of frames", usage("N FILE"))),
            },
            "save" => Self::Save(Path::new(needs("FILE")?)),
            "load" => Self::Load(Path::new(needs("FILE")?)),
            "screenshot" => Self::Screenshot(Path::new(needs("FILE")?)),
            _ => {
                let known = COMMANDS.iter().chain(input::COMMANDS).chain(panels::COMMANDS).copied();
                return Err(diagnostic!("unknown command `{command}`").help(did_you_mean(command, known)));
            }
        }))
    }
}
