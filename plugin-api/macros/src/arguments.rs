//! Packs the arguments of a function that the engine calls later into one struct that the engine can serialize.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, Pat, Signature, Type};

/// The parameters, without the first if the engine supplies that.
pub struct Arguments {
    pub names: Vec<Ident>,
    pub types: Vec<Type>,
    options: Vec<Vec<Attribute>>,
}

impl Arguments {
    /// Takes the `#[field]` options out of the signature.
    pub fn take(signature: &mut Signature) -> syn::Result<Self> {
        Self::take_after(signature, 1)
    }

    pub fn take_after(signature: &mut Signature, supplied: usize) -> syn::Result<Self> {
        let mut all = Self { names: Vec::new(), types: Vec::new(), options: Vec::new() };
        for input in signature.inputs.iter_mut().skip(supplied) {
            let span = input.span();
            let unnamed =
                || syn::Error::new(span, "the engine matches arguments by name, so give this one a plain name");
            let FnArg::Typed(typed) = input else { return Err(unnamed()) };
            let Pat::Ident(name) = &*typed.pat else { return Err(unnamed()) };
            if let Type::Reference(reference) = &*typed.ty {
                let advice = "the engine keeps the arguments, so they cannot borrow; pass an owned value";
                return Err(syn::Error::new(reference.span(), advice));
            }
            all.names.push(name.ident.clone());
            all.types.push((*typed.ty).clone());
            all.options.push(typed.attrs.extract_if(.., |attribute| attribute.path().is_ident("field")).collect());
        }
        Ok(all)
    }

    /// Declares `__Arguments`.
    pub fn declare(&self) -> TokenStream {
        let Self { names, types, options } = self;
        let initial = types.iter().map(|ty| quote_spanned!(ty.span()=> <#ty as ::kumiki::Field>::initial()));
        quote! {
            #[derive(::kumiki::Field)]
            struct __Arguments { #(#(#options)* #names: #types),* }

            impl ::std::default::Default for __Arguments {
                fn default() -> Self {
                    Self { #(#names: #initial),* }
                }
            }
        }
    }
}
