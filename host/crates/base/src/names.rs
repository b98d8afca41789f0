//! Names for copies.

/// The name itself if it is free, or else the first free one of `name-2`, `name-3` and so on.
pub fn unique_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = name.rsplit_once('-').and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
    let (stem, last) = numbered.unwrap_or((name, 1));
    let mut names =
        [name.to_owned()].into_iter().chain((u64::from(last) + 1..).map(|number| format!("{stem}-{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
