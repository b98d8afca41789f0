//! The files beside a plugin that belong to it: the libraries that it links, and its debug information.

use std::path::{Path, PathBuf};

use kumiki_base::files::read_bytes;
use object::Object;

use super::LIBRARY_LIMIT_BYTES;

/// The paths at which companions of the library would be, whether they exist or not. Includes their own companions.
pub fn companions(library: &Path, bytes: &[u8]) -> Vec<PathBuf> {
    let beside = |bytes: &[u8]| names_in(bytes).into_iter().map(|name| library.with_file_name(name));
    let (mut found, mut next): (Vec<PathBuf>, Vec<PathBuf>) = (Vec::new(), beside(bytes).collect());
    while let Some(path) = next.pop() {
        if path != library && !found.contains(&path) {
            next.extend(read_bytes(&path, LIBRARY_LIMIT_BYTES).iter().flat_map(|bytes| beside(bytes)));
            found.push(path);
        }
    }
    found
}

fn names_in(bytes: &[u8]) -> Vec<String> {
    let Ok(file) = object::File::parse(bytes) else { return Vec::new() };
    // A name may have a folder, such as macOS's `@loader_path/`.
    let file_name = |path: &[u8]| String::from_utf8_lossy(path).rsplit(['/', '\\']).next().map(str::to_owned);
    let linked =
        file.import_libraries().into_iter().flatten().flatten().filter_map(|library| file_name(library.name()));
    linked.chain(file.pdb_info().ok().flatten().and_then(|symbols| file_name(symbols.path()))).collect()
}
