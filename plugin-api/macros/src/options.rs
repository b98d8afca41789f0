//! Parses the options of an attribute, and has the helpers that the attributes share.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, ExprRange, Lit, LitStr, RangeLimits, Token};

/// Options that take one name.
const SINGLE: &[&str] = &["of", "name", "unit"];
/// Options that take a name or a list of names, and can be repeated.
const LISTS: &[&str] = &["was", "before", "after", "extensions"];

#[derive(Default)]
pub struct Options {
    flags: Vec<&'static str>,
    names: Vec<(&'static str, LitStr)>,
    pub range: Option<[Expr; 2]>,
}

impl Options {
    pub fn parse(tokens: TokenStream, allowed: &[&'static str]) -> syn::Result<Self> {
        let mut options = Self::default();
        syn::meta::parser(|meta| options.add(&meta, allowed)).parse2(tokens)?;
        Ok(options)
    }

    /// The options of every `#[field(..)]` among `attributes`.
    pub fn of_field(attributes: &[Attribute], allowed: &[&'static str]) -> syn::Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("field")) {
            attribute.parse_nested_meta(|meta| options.add(&meta, allowed))?;
        }
        Ok(options)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    pub fn all(&self, key: &str) -> Vec<LitStr> {
        self.names.iter().filter(|(known, _)| *known == key).map(|(_, name)| name.clone()).collect()
    }

    pub fn one(&self, key: &str) -> Option<LitStr> {
        self.all(key).pop()
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>, allowed: &[&'static str]) -> syn::Result<()> {
        let Some(&key) = allowed.iter().find(|key| meta.path.is_ident(key)) else {
            return Err(meta.error(match allowed {
                [] => "this attribute takes no options".to_owned(),
                _ => format!("unknown option; the options here are `{}`", allowed.join("`, `")),
            }));
        };
        if key == "range" {
            let Expr::Range(ExprRange { start: Some(least), end: Some(most), limits: RangeLimits::Closed(_), .. }) =
                meta.value()?.parse()?
            else {
                return Err(meta.error("write it as `range = 0.0..=1.0`"));
            };
            self.range = Some([*least, *most]);
            return Ok(());
        }
        if !SINGLE.contains(&key) && !LISTS.contains(&key) {
            self.flags.push(key);
            return Ok(());
        }
        let value = meta.value()?;
        if LISTS.contains(&key) && value.peek(syn::token::Bracket) {
            let list;
            syn::bracketed!(list in value);
            let names = Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?;
            self.names.extend(names.into_iter().map(|name| (key, name)));
        } else {
            self.names.push((key, value.parse()?));
        }
        Ok(())
    }
}

/// The doc comment among `attributes`, as plain lines.
pub fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| {
        let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &attribute.meta.require_name_value().ok()?.value else {
            return None;
        };
        let line = line.value();
        Some(line.strip_prefix(' ').unwrap_or(&line).to_owned())
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The file, line, column and module of `span`, as an expression.
pub fn location(span: Span) -> TokenStream {
    quote_spanned!(span=> (::std::file!(), ::std::line!(), ::std::column!(), ::std::module_path!()))
}

/// Registers one of the declarations of `kumiki::glue`.
pub fn submit(declaration: TokenStream) -> TokenStream {
    quote!(::kumiki::glue::submit!({
        let __declaration = ::kumiki::glue::#declaration;
        unsafe { ::kumiki::glue::Trusted::new(__declaration) }
    });)
}
