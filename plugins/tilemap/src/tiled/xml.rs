//! Turns a .tmx, .tsx or .tx file into the JSON that Tiled would have written for it.

use kumiki::prelude::*;
use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value as Json, json};

const DEPTH_LIMIT: usize = 64;
const FLAGS: [&str; 6] = ["visible", "infinite", "repeatx", "repeaty", "bold", "wrap"];
const NUMBERS: &str = "columns duration firstgid gid height hexsidelength id margin offsetx offsety opacity parallaxoriginx \
    parallaxoriginy parallaxx parallaxy pixelsize rotation spacing tileheight tileid tilewidth width x y";

pub fn parse(text: &str) -> Result<Json> {
    let document = Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() });
    let document = document
        .map_err(|error| Error::new(format!("it is not valid XML: {error}")).on_line(error.pos().row as usize))?;
    element(document.root_element())
}

fn mistake(node: Node, cause: String) -> Error {
    let line = node.document().text_pos_at(node.range().start).row;
    Error::new(format!("in `<{}>` at line {line}, {cause}", node.tag_name().name())).on_line(line as usize)
}

fn number(node: Node, text: &str) -> Result<Json> {
    let whole = text.trim().parse::<i64>().ok().map(Json::from);
    let number = whole.or_else(|| text.trim().parse::<f64>().ok().filter(|it| it.is_finite()).map(Json::from));
    number
        .ok_or_else(|| mistake(node, format!("{:?} is not a number", text.trim().chars().take(20).collect::<String>())))
}

fn children<'a, 'b>(node: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(Node::is_element)
}

fn element(node: Node) -> Result<Json> {
    if node.ancestors().count() > DEPTH_LIMIT {
        return Err(mistake(node, format!("elements are nested more than {DEPTH_LIMIT} deep")));
    }
    let (tag, mut out) = (node.tag_name().name(), Map::new());
    for (name, text) in node.attributes().map(|it| (it.name(), it.value())) {
        let value = match name {
            _ if FLAGS.contains(&name) => json!(text != "0"),
            _ if NUMBERS.split(' ').any(|it| it == name) => number(node, text)?,
            _ => json!(text),
        };
        out.insert(name.to_owned(), value);
    }
    let mut out = Json::Object(out);
    match tag {
        "map" => (out["layers"], out["tilesets"]) = (json!([]), json!([])),
        "layer" => out["type"] = json!("tilelayer"),
        "objectgroup" | "imagelayer" | "group" => out["type"] = json!(tag),
        "text" => out["text"] = json!(node.text().unwrap_or_default()),
        _ => {}
    }
    for child in children(node) {
        let mut push = |list: &str| {
            let item = element(child)?;
            match &mut out[list] {
                Json::Array(items) => items.push(item),
                other => *other = json!([item]),
            }
            Ok::<_, Error>(())
        };
        match (tag, child.tag_name().name()) {
            ("tile", key @ "objectgroup") | ("template", key) | (_, key @ ("tileoffset" | "text")) => {
                out[key] = element(child)?
            }
            (_, "layer" | "objectgroup" | "imagelayer" | "group") => push("layers")?,
            (_, key @ ("tileset" | "tile" | "object")) => push(&format!("{key}s"))?,
            (_, "properties") => out["properties"] = children(child).map(property).collect::<Result<_>>()?,
            (_, "animation") => out["animation"] = children(child).map(element).collect::<Result<_>>()?,
            (_, "ellipse") => out["ellipse"] = json!(true),
            (_, key @ ("polygon" | "polyline")) => {
                let pairs = child
                    .attribute("points")
                    .unwrap_or_default()
                    .split_whitespace()
                    .map(|it| it.split_once(',').unwrap_or((it, "")));
                out[key] = pairs
                    .map(|(x, y)| Ok(json!({ "x": number(child, x)?, "y": number(child, y)? })))
                    .collect::<Result<_>>()?;
            }
            (_, "image") if children(child).next().is_some() => {
                return Err(mistake(child, "the image is embedded; save it as a file".into()));
            }
            (_, "image") => {
                (out["image"], out["transparentcolor"]) =
                    (json!(child.attribute("source").unwrap_or_default()), json!(child.attribute("trans")))
            }
            (_, "data") => {
                out["compression"] = json!(child.attribute("compression").unwrap_or_default());
                let chunk = |chunk: Node| {
                    let mut out = element_without_children(chunk)?;
                    out["data"] = data(chunk, child.attribute("encoding"))?;
                    Ok(out)
                };
                let chunks =
                    children(child).filter(|it| it.has_tag_name("chunk")).map(chunk).collect::<Result<Vec<_>>>()?;
                let is_infinite = node.document().root_element().attribute("infinite") == Some("1");
                if is_infinite {
                    out["chunks"] = json!(chunks)
                } else {
                    out["data"] = data(child, child.attribute("encoding"))?
                }
            }
            _ => {}
        }
    }
    Ok(out)
}

fn element_without_children(node: Node) -> Result<Json> {
    node.attributes().map(|it| Ok((it.name(), number(node, it.value())?))).collect()
}

fn data(node: Node, encoding: Option<&str>) -> Result<Json> {
    let text = node.text().unwrap_or_default();
    match encoding {
        None => children(node).map(|tile| number(tile, tile.attribute("gid").unwrap_or("0"))).collect(),
        Some("csv") => text.split(',').map(|tile| number(node, tile)).collect(),
        Some("base64") => Ok(json!(text)),
        Some(other) => Err(mistake(node, format!("the encoding {other:?} is unknown"))),
    }
}

fn property(node: Node) -> Result<Json> {
    let (kind, text) =
        (node.attribute("type").unwrap_or("string"), node.attribute("value").or(node.text()).unwrap_or_default());
    let value = match kind {
        _ if node.ancestors().count() > DEPTH_LIMIT => {
            return Err(mistake(node, "properties are nested too deeply".into()));
        }
        "int" | "float" | "object" => number(node, text)?,
        "bool" => json!(text == "true"),
        "list" => children(node).map(|item| Ok(property(item)?["value"].take())).collect::<Result<_>>()?,
        "class" => {
            let member = |it: Node<'_, '_>| {
                Ok((it.attribute("name").unwrap_or_default().to_owned(), property(it)?["value"].take()))
            };
            children(node).flat_map(children).map(member).collect::<Result<_>>()?
        }
        _ => json!(text),
    };
    Ok(json!({ "name": node.attribute("name").unwrap_or_default(), "type": kind, "value": value }))
}
