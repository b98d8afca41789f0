//! Finds what a crate passes to the engine's macros, without compiling or running any of it.

use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// The plugins that a source file names in `bindings!`.
pub(crate) fn bound_plugins(file: &Path, source: &[u8]) -> Vec<String> {
    let names = arguments(file, source, "bindings").into_iter().flatten();
    names.filter(|token| matches!(token, TokenTree::Ident(_))).map(|name| name.to_string().replace("r#", "")).collect()
}

/// The plugins that a source file lists in `plugin!(needs = [..])`, without their versions.
pub(crate) fn needed_plugins(file: &Path, source: &[u8]) -> Vec<String> {
    let tokens: Vec<TokenTree> = arguments(file, source, "plugin").into_iter().flatten().collect();
    let lists = tokens.windows(3).filter_map(|tokens| match tokens {
        [TokenTree::Ident(key), _, TokenTree::Group(list)] if key == "needs" => Some(list.stream()),
        _ => None,
    });
    let name = |need: TokenTree| Some(need.to_string().split('"').nth(1)?.split_whitespace().next()?.to_owned());
    lists.flatten().filter_map(name).collect()
}

/// The compiler reports a file that cannot be tokenized, so here it has no calls.
fn arguments(file: &Path, source: &[u8], name: &str) -> Vec<TokenStream> {
    let is_rust = file.extension().is_some_and(|extension| extension == "rs");
    let text = str::from_utf8(source).ok().filter(|text| is_rust && text.contains(&format!("{name}!")));
    let (mut pending, mut found): (Vec<TokenStream>, _) =
        (Vec::from_iter(text.and_then(|it| it.parse().ok())), Vec::new());
    while let Some(stream) = pending.pop() {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else { continue };
            let is_call = matches!(&tokens[..index], [.., TokenTree::Ident(called), TokenTree::Punct(mark)]
                if called == name && mark.as_char() == '!');
            if is_call { &mut found } else { &mut pending }.push(group.stream());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_found_in_code_but_not_in_comments_or_strings() {
        let source = "\u{feff}// bindings!(no);\r\n/** plugin!(needs = [\"no\"]) */ const A: &str = \"bindings!(no)\";
            kumiki::plugin!(version = \"2.0.0\", needs = [\"combat\", r\"market 1.2\",], assets = [\"a\"]);
            mod inner { kumiki::bindings! { physics, post } }";
        assert_eq!(needed_plugins("lib.rs".as_ref(), source.as_bytes()), ["combat", "market"]);
        assert_eq!(bound_plugins("lib.rs".as_ref(), source.as_bytes()), ["physics", "post"]);
        assert!(bound_plugins("README.md".as_ref(), source.as_bytes()).is_empty());
    }
}
