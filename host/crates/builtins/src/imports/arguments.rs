//! Reads a generator's arguments from the name of its asset.

use kumiki::abi::manifest::ExtensionInfo;
use kumiki::value::{Reader, Schema, Value, to_bytes};
use kumiki_assets::LoadContext;
use kumiki_base::{Result, diagnostic};
use kumiki_world::values::{Change, Conformer, NoNames, from_json};

/// Returns them encoded for the current build. As in a migration, one that the generator no longer has is left out.
pub fn read(info: &ExtensionInfo, path: &str, cx: &mut LoadContext) -> Result<Vec<u8>> {
    let json = serde_json::from_str(&path[path.find('{').unwrap_or_default()..]).map_err(|error| {
        diagnostic!("its arguments are not valid JSON ({error})").help(format!("write `{}{{\"name\":1}}`", info.name))
    })?;
    let mut value = from_json(&json);
    decode_escapes(&mut value);
    let mut conformer = Conformer::new(&info.arguments, &NoNames);
    let value = conformer.conform(value, Schema::ROOT);
    for (note, mistake) in conformer.notes.iter().filter_map(|note| Some((note, note.mistake(&info.name)?))) {
        match note.change {
            Change::Dropped { is_near_miss: false, .. } => {}
            Change::Dropped { .. } => cx.warn(mistake),
            _ => return Err(mistake),
        }
    }
    Ok(to_bytes(&value))
}

/// What JSON cannot hold exactly is written as `{"$":[..]}`, with the bytes of its encoding.
fn decode_escapes(value: &mut Value) {
    if let Some(bytes) = value.field("$").and_then(Value::to::<Vec<u8>>) {
        *value = Reader::new(&bytes).read_new();
    } else if let Value::Record(fields) = value {
        fields.iter_mut().for_each(|(_, field)| decode_escapes(field));
    } else if let Value::List(items) = value {
        items.iter_mut().for_each(decode_escapes);
    }
}
