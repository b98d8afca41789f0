//! Makes a plugin's WebAssembly module loadable at any address of the engine's memory.
//!
//! Stable Rust cannot link position-independent modules. So a plugin is linked at [`BASE`] with its relocations kept,
//! and `page/linking.js` adds the real address at each of them. The result of [`prepare`] is, in little-endian `u32`s:
//! the bytes of memory and the table entries that it needs, the number of fixups, the fixups, and then the module. A
//! fixup is its distance from the one before, shifted left by 3, with the flags below.

use kumiki_base::{Context, Diagnostic, Result, diagnostic};
use wasmparser::{
    BinaryReader, DataKind, ElementItems, ElementKind, KnownCustom, Parser, Payload, RelocationType, TypeRef,
};

/// So high that every address fills five bytes, and can be changed in place.
const BASE: u32 = 1 << 28;
pub(super) const LINK_ARGUMENTS: [&str; 9] = [
    "--emit-relocs",
    "--global-base=268435456",
    "--table-base=268435456",
    "--import-memory",
    "--import-table",
    "--import-undefined",
    "--export=__wasm_call_ctors",
    // The engine's stack is used instead.
    "--no-stack-first",
    "-zstack-size=16",
];

/// It is an index in the table of functions, and not an address.
const TABLE: u32 = 1;
/// It is a LEB128 of five bytes, and not a `u32`.
const LEB: u32 = 2;
const SIGNED: u32 = 4;

const CUSTOM_SECTION: u8 = 0;

/// Errors say why the plugin cannot run in a browser.
pub(super) fn prepare(linked: &[u8]) -> Result<Vec<u8>> {
    let (mut module, mut fixups, mut starts) =
        (linked.get(..8).context("it is cut short")?.to_vec(), Vec::new(), Vec::new());
    let (mut memory_end, mut table_size) = (BASE, 0);
    for payload in Parser::new(0).parse_all(linked) {
        let payload = payload?;
        let Some((id, range)) = payload.as_section() else { continue };
        let content = match &payload {
            Payload::ImportSection(imports) => rewrite_imports(imports.clone())?,
            Payload::GlobalSection(globals) => {
                // The first is the stack pointer, which is now the last import and so keeps its index.
                let second = globals.clone().into_iter_with_offsets().nth(1).transpose()?.map_or(range.end, |it| it.0);
                [&leb(globals.count() - 1), &linked[second..range.end]].concat()
            }
            _ => linked[range.clone()].to_vec(),
        };
        if id != CUSTOM_SECTION {
            module.extend([&[id][..], &leb(content.len() as u32), &content].concat());
        }
        starts.push(module.len().wrapping_sub(content.len()));
        // A constant expression is one byte of `i32.const` and its value.
        let start = starts[starts.len() - 1];
        let constant = |expression: BinaryReader<'_>| start + expression.original_position() + 1 - range.start;
        match payload {
            Payload::ElementSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    if let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(items)) =
                        (segment.kind, segment.items)
                    {
                        fixups.push((constant(offset_expr.get_binary_reader()), TABLE | LEB | SIGNED));
                        table_size += items.count();
                    }
                }
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    refuse_threads(segment.data)?;
                    if let DataKind::Active { offset_expr, .. } = segment.kind {
                        fixups.push((constant(offset_expr.get_binary_reader()), LEB | SIGNED));
                    }
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    if let TypeRef::Memory(memory) = import?.ty {
                        memory_end = (memory.initial << 16) as u32;
                    }
                }
            }
            Payload::CustomSection(section) if matches!(section.name(), "reloc.CODE" | "reloc.DATA") => {
                let KnownCustom::Reloc(relocations) = section.as_known() else { continue };
                let start = *starts.get(relocations.section_index() as usize).context("its relocations are damaged")?;
                for entry in relocations.entries() {
                    let entry = entry?;
                    fixups.extend(flags_of(entry.ty)?.map(|flags| (start + entry.offset as usize, flags)));
                }
            }
            _ => {}
        }
    }
    fixups.sort_unstable();
    let mut last = 0;
    let distances = fixups.iter().map(|&(at, flags)| ((at - std::mem::replace(&mut last, at)) as u32) << 3 | flags);
    let memory_size = memory_end.checked_sub(BASE).context("it was not linked for the engine")?;
    let header = [memory_size, table_size, fixups.len() as u32].into_iter().chain(distances);
    Ok(header.flat_map(u32::to_le_bytes).chain(module).collect())
}

fn flags_of(kind: RelocationType) -> Result<Option<u32>> {
    use RelocationType::*;
    Ok(Some(match kind {
        MemoryAddrI32 => 0,
        MemoryAddrLeb => LEB,
        MemoryAddrSleb => LEB | SIGNED,
        TableIndexI32 => TABLE,
        TableIndexSleb => TABLE | LEB | SIGNED,
        FunctionIndexLeb | TypeIndexLeb | GlobalIndexLeb | TableNumberLeb => return Ok(None),
        other => return Err(diagnostic!("it has a relocation of the kind {other:?}").help("build it with stable Rust")),
    }))
}

/// Asks for a memory and a table of any size, and for the engine's stack pointer.
fn rewrite_imports(imports: wasmparser::ImportSectionReader<'_>) -> Result<Vec<u8>> {
    let name = |text: &str| [&leb(text.len() as u32), text.as_bytes()].concat();
    let mut entries = Vec::new();
    for import in imports.into_imports() {
        let import = import?;
        let is_provided = import.name.starts_with("kumiki_") || import.name == "__getrandom_v03_custom";
        let description = match import.ty {
            TypeRef::Func(ty) if is_provided => [&[0][..], &leb(ty)].concat(),
            TypeRef::Table(_) => vec![1, 0x70, 0, 0],
            TypeRef::Memory(_) => vec![2, 0, 0],
            _ if import.module.starts_with("__wbindgen") => {
                return Err(diagnostic!("one of its crates calls JavaScript through wasm-bindgen (`{}`)", import.name)
                    .help("turn off that crate's feature for the web"));
            }
            _ => return Err(lacks(&format!("it calls `{}`, a function of C or of the system", import.name))),
        };
        entries.push([name("env"), name(import.name), description].concat());
    }
    entries.push([name("env"), name("__stack_pointer"), vec![3, 0x7F, 1]].concat());
    Ok([leb(entries.len() as u32).to_vec(), entries.concat()].concat())
}

/// The standard library's message is linked only with code that starts a thread, and panics if it cannot.
fn refuse_threads(data: &[u8]) -> Result<()> {
    const MESSAGE: &[u8] = b"failed to spawn thread";
    match data.windows(MESSAGE.len()).any(|it| it == MESSAGE) {
        true => Err(lacks("it starts threads").help("a `#[kumiki::job]` runs in the background everywhere")),
        false => Ok(()),
    }
}

fn lacks(cause: &str) -> Diagnostic {
    diagnostic!("{cause}").help(r#"leave that code out with `#[cfg(not(target_family = "wasm"))]`"#)
}

/// Padded to five bytes.
fn leb(value: u32) -> [u8; 5] {
    std::array::from_fn(|index| (value >> (7 * index)) as u8 & 0x7F | if index < 4 { 0x80 } else { 0 })
}
