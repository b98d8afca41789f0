//! Splits the text of a scene or prefab into blocks, which the editor changes, moves and removes one at a time.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;
use kumiki_assets::sections;
use toml_edit::Document;

/// Identifies a block for as long as its document is open. It is not written to the file.
pub type BlockId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockKind {
    /// The keys and comments at the top. Every document begins with it, or with `Whole`.
    Head,
    Layer,
    Object,
    /// Comments that a blank line sets apart, such as the title of a part of the file.
    Comments,
    /// A file whose objects do not each have their own consecutive lines.
    Whole,
}

/// Whole lines: the blank ones above a table, the comments that touch it, and the table with its subtables.
#[derive(Clone, Debug)]
pub struct Block {
    pub id: BlockId,
    pub kind: BlockKind,
    pub text: Rc<str>,
}

impl Block {
    pub fn has_text_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.text, &other.text) || self.text == other.text
    }

    #[must_use]
    pub fn with_text(&self, text: &str) -> Self {
        Self { text: text.into(), ..*self }
    }

    /// The text from its first line that is not blank.
    pub fn body(&self) -> &str {
        let blank = self.text.split_inclusive('\n').take_while(|line| line.trim().is_empty());
        &self.text[blank.map(str::len).sum()..]
    }

    fn name(&self) -> Option<String> {
        let document = Document::parse(&*self.text).ok()?;
        Some(document.iter().next()?.1.get(0)?.get("name")?.as_str()?.to_owned())
    }
}

pub fn join(blocks: &[Block]) -> String {
    blocks.iter().map(|block| &*block.text).collect::<Vec<_>>().concat()
}

/// The head has the id 0 and the objects count from 1, as the origins of a template do.
pub fn split(text: &str) -> Vec<Block> {
    let Some(starts) = starts(text) else { return vec![Block { id: 0, kind: BlockKind::Whole, text: text.into() }] };
    let objects = starts.iter().filter(|it| it.1 == BlockKind::Object).count() as BlockId;
    let (mut object_ids, mut other_ids) = (1.., std::iter::once(0).chain(objects + 1..));
    let ends = starts.iter().skip(1).map(|it| it.0).chain([text.len()]);
    let blocks = starts.iter().zip(ends).map(|(&(start, kind), end)| {
        let id = if kind == BlockKind::Object { object_ids.next() } else { other_ids.next() };
        Block { id: id.unwrap_or_default(), kind, text: text[start..end].into() }
    });
    blocks.collect()
}

/// Gives each block the id of an old one with the same text, or else with the same name, or else a new id.
pub fn inherit_ids(blocks: &mut [Block], old: &[Block], mut new_id: impl FnMut() -> BlockId) {
    let (mut news, mut olds): (Vec<&mut Block>, Vec<&Block>) =
        (blocks.iter_mut().skip(1).collect(), old.iter().skip(1).collect());
    let keys: [fn(&Block) -> Option<String>; 2] = [|block| Some(block.body().to_owned()), Block::name];
    for key in keys {
        let mut waiting: HashMap<_, VecDeque<&Block>> = HashMap::default();
        olds.drain(..).for_each(|block| waiting.entry((block.kind, key(block))).or_default().push_back(block));
        news.retain_mut(|block| {
            let partner = waiting.get_mut(&(block.kind, key(block))).and_then(VecDeque::pop_front);
            partner.inspect(|partner| block.id = partner.id).is_none()
        });
        olds.extend(waiting.into_values().flatten());
        olds.sort_by_key(|block| block.id);
    }
    news.into_iter().for_each(|block| block.id = new_id());
}

/// Returns `None` if the lines of an object are not consecutive, or are in an inline array.
fn starts(text: &str) -> Option<Vec<(usize, BlockKind)>> {
    let sections = sections(text);
    if Document::parse(&text[sections[0].clone()]).ok()?.contains_key("object") {
        return None;
    }
    let (mut starts, mut current) = (vec![(0, BlockKind::Head)], BlockKind::Head);
    for (index, before) in sections.iter().enumerate() {
        let next = sections.get(index + 1).map(|section| section.start);
        let (kind, is_new) = next.map_or(Some((BlockKind::Comments, true)), |start| header(&text[start..]))?;
        if !is_new {
            (kind == current).then_some(())?;
            continue;
        }
        let end = next.map_or(text.len(), |start| text[..start].rfind('\n').map_or(0, |at| at + 1));
        let lines: Vec<&str> = text[before.end.min(end)..end].split_inclusive('\n').collect();
        let is_blank = |line: &&&str| line.trim().is_empty();
        // The first is the rest of the last value's line. Comments at the very top describe the file.
        let kept = lines.len().min(1) + lines.iter().skip(1).take_while(|line| !is_blank(line)).count();
        let is_set_apart = kept < lines.len() || next.is_none() || before.is_empty();
        let kept = if is_set_apart { kept } else { lines.len().min(1) };
        let above = lines[kept..].iter().rev().take_while(|line| next.is_some() && !is_blank(line)).count();
        let blank = lines[kept..lines.len() - above].iter().rev().take_while(|line| next.is_some() && is_blank(line));
        let taken = lines.len() - above - blank.count();
        let offset = |line: usize| end - lines[line..].iter().map(|line| line.len()).sum::<usize>();
        starts.extend((kept < taken).then(|| (offset(kept), BlockKind::Comments)));
        starts.extend(next.map(|_| (offset(taken), kind)));
        current = kind;
    }
    Some(starts)
}

/// What the table that `text` begins with belongs to, and whether it is that thing's first table.
fn header(text: &str) -> Option<(BlockKind, bool)> {
    if text.starts_with("[[object]]") {
        return Some((BlockKind::Object, true));
    }
    let document = Document::parse(text.lines().next()?).ok()?;
    Some(match document.iter().next()? {
        ("object", item) => (BlockKind::Object, item.is_array_of_tables()),
        ("layer", item) => (BlockKind::Layer, item.is_array_of_tables()),
        _ => (BlockKind::Head, false),
    })
}

#[cfg(test)]
mod tests {
    use super::BlockKind::*;
    use super::*;

    #[test]
    fn an_object_takes_the_comments_that_touch_it_and_no_others() {
        let expected = [
            (Head, "# The level.\n"),
            (Layer, "[[layer]]\nname = 'a' # first\n"),
            (Comments, "\n# --- Enemies ---\n"),
            (
                Object,
                "\n# Fast.\n  [[ object ]]\ntext = \"\"\"\n[[object]]\n# \"\"\"\n\n[object.Mesh]\n# shape = 'cube'\n",
            ),
            (Object, "\n[[object]]\n"),
            (Object, "# Slow.\n[[object]]\n"),
            (Comments, "\n# The end"),
        ];
        let blocks = split(&expected.map(|it| it.1).concat());
        assert_eq!(blocks.iter().map(|it| (it.kind, &*it.text)).collect::<Vec<_>>(), expected);
        assert_eq!(blocks.iter().map(|it| it.id).collect::<Vec<_>>(), [0, 4, 5, 1, 2, 3, 6]);
    }

    #[test]
    fn objects_without_consecutive_lines_of_their_own_are_not_split() {
        for text in ["object = [{ name = 'a' }]", "[[object]]\n[[layer]]\n[object.Mesh]\n", "[[object]]\n[Mesh]\n"] {
            assert_eq!(split(text).iter().map(|it| (it.kind, &*it.text)).collect::<Vec<_>>(), [(Whole, text)]);
        }
    }
}
