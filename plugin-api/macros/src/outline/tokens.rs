//! Counting and hashing the tokens of source text, without parsing it.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::{Attribute, Meta};

/// Returns every identifier, literal, punctuation mark and bracket, in order. Saves store hashes of these, so a token's
/// text must not depend on the compiler or on spacing.
pub fn words(source: &impl ToTokens) -> Vec<String> {
    fn add(tokens: TokenStream, words: &mut Vec<String>) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    words.push("(".to_owned());
                    add(group.stream(), words);
                    // Formatting adds and removes a comma at the end of a list.
                    words.pop_if(|last| last == ",");
                    words.push(")".to_owned());
                }
                other => words.push(other.to_string()),
            }
        }
    }
    let mut words = Vec::new();
    add(source.to_token_stream(), &mut words);
    words
}

pub fn count(source: &impl ToTokens, word: &str) -> usize {
    count_uses(&words(source), word)
}

/// A format string can name a local too.
pub fn count_uses(words: &[String], name: &str) -> usize {
    let in_format = |text: &String| {
        text.ends_with(['"', '#'])
            && [format!("{{{name}}}"), format!("{{{name}:"), format!("{name}$")].iter().any(|it| text.contains(it))
    };
    words.iter().filter(|word| *word == name || in_format(word)).count()
}

/// FNV-1a. It leaves out brackets, which formatting adds around the body of a closure.
pub fn hash(words: impl IntoIterator<Item = impl AsRef<str>>) -> u32 {
    let add = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let words = words.into_iter().filter(|word| !matches!(word.as_ref(), "(" | ")"));
    words.fold(0x811c_9dc5, |hash, word| word.as_ref().bytes().chain([0]).fold(hash, add))
}

/// The hash of the text without its literals, its constants and the direction of its comparisons.
pub fn shape(words: &[String]) -> u32 {
    let is_constant = |word: &str| {
        !word.starts_with(|first: char| first.is_alphabetic() || first.is_ascii_punctuation() && !"\"'".contains(first))
            || word.len() > 1 && word.chars().all(|sign| sign.is_uppercase() || sign.is_numeric() || sign == '_')
            || matches!(word, "true" | "false" | "<" | ">" | "=")
    };
    // A constant's sign and path are part of it.
    let (mut kept, mut rest) = (Vec::new(), words);
    while let [before @ .., word] = rest {
        rest = before;
        if !is_constant(word) {
            kept.push(word);
            continue;
        }
        while matches!(rest, [.., _, a, b] if a == ":" && b == ":") {
            rest = &rest[..rest.len() - 3];
        }
        if matches!(rest, [.., operator, sign] if sign == "-" && "<>=(,*".contains(operator)) {
            rest = &rest[..rest.len() - 1];
        }
    }
    hash(kept.into_iter().rev())
}

/// The conditions of the `#[cfg]`s that a statement or an arm begins with.
pub fn conditions(source: &impl ToTokens) -> Vec<TokenStream> {
    let leading = |input: syn::parse::ParseStream<'_>| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let condition = |attribute: Attribute| match attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => Some(list.tokens),
        _ => None,
    };
    leading.parse2(source.to_token_stream()).unwrap_or_default().into_iter().filter_map(condition).collect()
}
