//! The script commands that edit a scene.

use kumiki::value::Value;
use kumiki::{Asset, Object};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_scene::editing::{NewObject, Placement};
use kumiki_sim::inspect::{Found, Target};
use kumiki_sim::{Edit, inspect};
use kumiki_world::values::{Names, overlay};
use serde_json::{Value as Json, json};

use super::words::{name, uncommented};
use crate::Game;
use crate::editing::{Action, Direction, EditTarget, steps_of, value_at_mut};

/// Each with its arguments. Those in brackets can be left out.
const USAGE: [(&str, &str); 16] = [
    ("create", "NAME [PREFAB]"),
    ("delete", "OBJECT"),
    ("rename", "OBJECT NAME"),
    ("duplicate", "OBJECT"),
    ("attach", "OBJECT TYPE"),
    ("detach", "OBJECT TYPE"),
    ("parent", "OBJECT PARENT|-"),
    ("prefab", "OBJECT NAME"),
    ("revert", "OBJECT TYPE[.FIELD]"),
    ("apply", "OBJECT TYPE[.FIELD]"),
    ("move", "PATH PATH"),
    ("resolve", "mine|theirs"),
    ("undo", ""),
    ("redo", ""),
    ("play", ""),
    ("stop", ""),
];

pub fn commands() -> impl Iterator<Item = &'static str> {
    USAGE.iter().map(|it| it.0).chain(["keep"])
}

pub enum EditCommand<'a> {
    Save,
    /// The numbers of the edits, from 1. Without any, all are kept.
    Keep(Vec<usize>),
    Other(&'a str, Vec<String>),
}

impl<'a> EditCommand<'a> {
    /// An error is the usage text for the command's arguments.
    pub fn parse(command: &'a str, mut rest: &str) -> Result<Self, &'static str> {
        let Some(&(_, usage)) = USAGE.iter().find(|it| it.0 == command) else {
            let numbers = uncommented(rest).split_whitespace().map(str::parse).collect::<Result<_, _>>();
            return numbers.map(Self::Keep).map_err(|_| "[N…]");
        };
        let mut words = Vec::new();
        while !uncommented(rest).is_empty() {
            let (word, after) = name(rest).ok_or(usage)?;
            words.push(word);
            rest = after;
        }
        let needed = usage.split_whitespace().filter(|word| !word.starts_with('[')).count();
        let is_choice = command != "resolve" || words.iter().all(|word| word == "mine" || word == "theirs");
        let fits = (needed..=usage.split_whitespace().count()).contains(&words.len()) && is_choice;
        fits.then_some(Self::Other(command, words)).ok_or(usage)
    }

    pub(super) fn perform(self, game: &mut Game) -> Result<Json> {
        let names = |files: Vec<Asset>| files.iter().map(|file| file.name().to_string()).collect::<Json>();
        let (command, words) = match self {
            Self::Save => return Ok(json!({ "files": names(game.save_documents()?) })),
            Self::Keep(numbers) => {
                let count = game.workspace.set_aside().count();
                if let Some(number) = numbers.iter().find(|&number| !(1..=count).contains(number)) {
                    return Err(diagnostic!("there is no edit {number}: {count} are set aside"));
                }
                return game
                    .keep_edits(|index| numbers.is_empty() || numbers.contains(&(index + 1)))
                    .map(|()| Json::Null);
            }
            Self::Other(command, words) => (command, words),
        };
        match (command, &words[..]) {
            ("undo" | "redo", _) => {
                let label = game.undo_or_redo(if command == "undo" { Direction::Undo } else { Direction::Redo })?;
                Ok(json!({ "edit": label.ok_or_else(|| diagnostic!("there is nothing to {command}"))? }))
            }
            ("play", _) => game.play().map(|()| Json::Null),
            ("stop", _) => game.stop().map(|()| json!({ "edits": game.workspace.set_aside().collect::<Json>() })),
            ("move", [from, to]) => {
                game.move_asset(from, to).map(|it| json!({ "fixed": it.fixed, "mentions": it.mentions }))
            }
            ("resolve", [choice]) => {
                let file = game.documents().conflicts().next().context("there is no conflict")?;
                game.resolve_conflict(file, choice == "mine").map(|()| json!({ "file": file.name() }))
            }
            _ => {
                let action = action(game, command, &words)?;
                let created = game.act(&format!("{command} {}", words[0]), &[action])?;
                Ok(created
                    .first()
                    .map_or(Json::Null, |&object| json!({ "name": game.simulation.world().name(object) })))
            }
        }
    }
}

fn action(game: &Game, command: &str, words: &[String]) -> Result<Action> {
    let (world, second) = (game.simulation.world(), words.get(1).cloned());
    if command == "create" {
        let layer = world.layers.order().first().copied().unwrap_or_default();
        let object = NewObject { name: words[0].clone(), prefab: second, components: Vec::new() };
        return Ok(Action::Create(object, Placement { layer, ..Placement::default() }));
    }
    let (object, second): (Object, String) = (world.object_named(&words[0])?, second.unwrap_or_default());
    let found = || Found::new(world, &Target { object: words[0].clone(), path: &second });
    let field =
        || found().map(|it| (world.types[it.ty].name.clone(), it.path.first().copied().unwrap_or_default().to_owned()));
    Ok(match command {
        "delete" => Action::Delete(vec![object]),
        "duplicate" => Action::Duplicate(vec![object]),
        "rename" => Action::Rename(object, second),
        "attach" => Action::Attach(object, second, Value::Keep),
        "detach" => match field()? {
            (ty, field) if field.is_empty() => Action::Detach(object, ty),
            (ty, _) => {
                return Err(diagnostic!("a field cannot be detached").help(format!("name the component, `{ty}`")));
            }
        },
        "prefab" => Action::MakePrefab(vec![object], second),
        "revert" => field().map(|(ty, field)| Action::Revert(object, ty, field))?,
        "apply" => field().map(|(ty, field)| Action::ApplyToPrefab(object, ty, field))?,
        _ => {
            let parent = (second != "-").then(|| world.object_named(&second)).transpose()?;
            Action::Move(
                vec![object],
                Placement { layer: world.layer_of(object).unwrap_or_default(), parent, before: None },
            )
        }
    })
}

/// `set` under `kumiki edit`, which changes the document.
pub fn set(game: &mut Game, target: &Target<'_>, json: &Json) -> Result<()> {
    let world = game.simulation.world();
    let Edit::Assign { object, ty, value } = inspect::set(world, target, json)? else { return Ok(()) };
    let Found { path, value: mut whole, .. } = Found::new(world, target)?;
    overlay(&mut whole, value);
    // Only the fields that the line names are written, so that no state of a running game comes along.
    let named =
        json.as_object().into_iter().flat_map(|fields| fields.keys()).map(|key| [&path[..], &[key.as_str()]].concat());
    let is_record = matches!(value_at_mut(&mut whole.clone(), &steps_of(&whole, &path)), Some(Value::Record(_)));
    let paths: Vec<Vec<&str>> = if is_record && json.is_object() { named.collect() } else { vec![path.clone()] };
    let actions = paths.iter().filter_map(|path| {
        let path = steps_of(&whole, path);
        let value = value_at_mut(&mut whole, &path)?.clone();
        Some(Action::Set { target: EditTarget::Data(object, ty.clone()), path, value })
    });
    game.act(&format!("set {} of {}", target.path, target.object), &actions.collect::<Vec<_>>()).map(drop)
}
