//! The grammar of a script line.

use std::ops::RangeInclusive;
use std::path::Path;

use kumiki_base::{Code, Diagnostic, Result, diagnostic, did_you_mean};
use kumiki_sim::inspect::Target;
use serde_json::Value as Json;

use super::conditions::Condition;
use super::editing::{self, EditCommand};
use super::input;
use super::panels::{self, PanelCommand};
use super::words::{json, name, sole_name, target, uncommented, unquoted, word};

const COMMANDS: &[&str] = &[
    "step",
    "get",
    "set",
    "expect",
    "until",
    "problem",
    "compare",
    "spawn",
    "send",
    "click",
    "type",
    "clipboard",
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

/// How many frames `until` waits, unless the line says otherwise.
const UNTIL_FRAMES: u64 = 3600;

pub enum Line<'a> {
    Step(u64),
    /// One of [`input::COMMANDS`] and its arguments, whose meaning depends on the game's actions.
    Input(&'a str, &'a str),
    PanelCommand(PanelCommand<'a>),
    EditCommand(EditCommand<'a>),
    Get(Target<'a>),
    Set(Target<'a>, Json),
    Expect(Condition<'a>),
    Until(Condition<'a>, u64),
    /// A code, and text that the problem's message has.
    Problem(Code, &'a str),
    /// A file, and how many pixels may differ from it.
    Compare(String, usize),
    /// A prefab, and a name for its root.
    Spawn(String, &'a str),
    Send(Target<'a>, Json),
    Click(&'a str),
    Type(&'a str),
    Clipboard(&'a str),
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
                | Self::Problem(..)
                | Self::Spawn(..)
                | Self::Send(..)
                | Self::Click(_)
                | Self::Type(_)
                | Self::Scene(_)
                | Self::Rescan
                | Self::PanelCommand(PanelCommand::Write(..) | PanelCommand::Plugin(..) | PanelCommand::Restart(_))
                | Self::EditCommand(_)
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
        let verbatim = || {
            let rest = text.trim_start()[command.len()..].trim_end_matches(['\r', '\n']);
            rest.strip_prefix(char::is_whitespace).unwrap_or(rest)
        };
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
            "write" if uncommented(rest).is_empty() => Self::EditCommand(EditCommand::Save),
            _ if editing::commands().any(|known| known == command) => {
                Self::EditCommand(EditCommand::parse(command, rest).map_err(usage)?)
            }
            _ if panels::COMMANDS.contains(&command) => {
                Self::PanelCommand(PanelCommand::parse(command, rest).map_err(usage)?)
            }
            "get" => match target(rest) {
                Some((target, rest)) if uncommented(rest).is_empty() => Self::Get(target),
                _ => return Err(usage("OBJECT TYPE.FIELD")),
            },
            "set" => with_value().map(|(target, value)| Self::Set(target, value))?,
            "expect" => match Condition::parse(rest)?.ok_or_else(|| usage("OBJECT TYPE.FIELD JSON"))? {
                (condition, "") => Self::Expect(condition),
                _ => return Err(diagnostic!("more follows the value").help("text goes in double quotes")),
            },
            "until" => {
                let parsed = Condition::parse(rest)?.and_then(|(condition, rest)| match word(rest) {
                    ("", _) => Some(Self::Until(condition, UNTIL_FRAMES)),
                    ("within", frames) => Some(Self::Until(condition, frames.parse().ok()?)),
                    _ => None,
                });
                parsed.ok_or_else(|| usage("OBJECT TYPE.FIELD JSON [within FRAMES]"))?
            }
            "problem" => {
                needs("CODE [TEXT]")?;
                let (code, text) = word(rest);
                let hint = || did_you_mean(code, Code::ALL.iter().map(|code| code.name()));
                let code =
                    Code::named(code).ok_or_else(|| diagnostic!("no problem has the code `{code}`").help(hint()))?;
                Self::Problem(code, sole_name(text).unwrap_or_default())
            }
            "compare" => {
                let parsed = name(uncommented(rest)).and_then(|(file, pixels)| {
                    Some(Self::Compare(file, if pixels.is_empty() { 0 } else { pixels.parse().ok()? }))
                });
                parsed.ok_or_else(|| usage("FILE [PIXELS]"))?
            }
            "spawn" => {
                let (prefab, rest) = name(rest).ok_or_else(|| usage("PREFAB [NAME]"))?;
                Self::Spawn(prefab, sole_name(rest).unwrap_or_default())
            }
            "send" => {
                let (target, value) = target(rest).ok_or_else(|| usage("OBJECT MESSAGE [JSON]"))?;
                Self::Send(target, json(if uncommented(value).is_empty() { "{}" } else { value })?)
            }
            "click" => Self::Click(sole_name(rest).ok_or_else(|| usage("OBJECT"))?),
            // The text is taken as it is, with any quotes, `#` and spaces after the first.
            "type" => needs("TEXT").map(|_| Self::Type(verbatim()))?,
            "clipboard" => Self::Clipboard(verbatim()),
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
                let known =
                    COMMANDS.iter().chain(input::COMMANDS).chain(panels::COMMANDS).copied().chain(editing::commands());
                return Err(diagnostic!("unknown command `{command}`").help(did_you_mean(command, known)));
            }
        }))
    }
}
