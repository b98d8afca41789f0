//! The grammar of a script line.

use std::ops::RangeInclusive;
use std::path::Path;

use kumiki_base::{Context, Diagnostic, Result, diagnostic, did_you_mean};
use kumiki_sim::inspect::Target;
use serde_json::Value as Json;

use super::input;
use super::panels::{self, PanelCommand};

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
    /// There is no stretch in `loop off`.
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

    /// There is none in an empty line or a comment.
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

/// The first word, and what follows it.
pub fn word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

pub fn uncommented(text: &str) -> &str {
    let is_comment = |&(at, _): &(usize, &str)| at == 0 || text[..at].ends_with(char::is_whitespace);
    text.match_indices('#').find(is_comment).map_or(text, |(at, _)| text[..at].trim_end())
}

/// A name that is the rest of its line, but for a comment. Within quotes a `#` is part of it.
pub fn sole_name(rest: &str) -> Option<&str> {
    let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let quoted = quoted.filter(|(_, after)| uncommented(after.trim_start()).is_empty()).map(|(name, _)| name);
    Some(quoted.unwrap_or_else(|| unquoted(uncommented(rest)))).filter(|name| !name.is_empty())
}

/// The JSON value at the start of `text`, and what follows it.
fn leading_json<T: for<'de> serde::Deserialize<'de>>(text: &str) -> Result<(T, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().context("there is no value")??;
    Ok((value, text[values.byte_offset()..].trim_start()))
}

fn json(text: &str) -> Result<Json> {
    let parsed = leading_json(text).and_then(|(value, rest)| match uncommented(rest) {
        "" => Ok(value),
        _ => Err(diagnostic!("more follows the value")),
    });
    parsed.map_err(|cause| diagnostic!("the value is not JSON ({cause})").help("text goes in double quotes"))
}

pub fn target(text: &str) -> Option<(Target<'_>, &str)> {
    let (object, rest) = match word(text) {
        (name, _) if name.starts_with('"') => leading_json(text).ok()?,
        (name, rest) => (name.to_owned(), rest),
    };
    let (path, rest) = word(rest);
    (!path.is_empty()).then_some((Target { object, path }, rest))
}
