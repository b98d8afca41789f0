//! `#[derive(Floats)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput};

pub fn derive(input: DeriveInput) -> syn::Result<TokenStream> {
    let ident = &input.ident;
    let refuse = |advice: &str| Err(syn::Error::new(ident.span(), advice));
    let (Data::Struct(data), true) = (&input.data, input.generics.params.is_empty()) else {
        return refuse("only a struct that is not generic can derive `Floats`");
    };
    if data.fields.len() > 1 && !input.attrs.iter().any(is_repr_c) {
        return refuse("add `#[repr(C)]`, so that the numbers are in the order of the fields");
    }
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    Ok(quote! {
        const _: () = ::std::assert!(
            ::std::mem::size_of::<#ident>() == 0 #(+ ::std::mem::size_of::<#types>())*
                && ::std::mem::align_of::<#ident>() >= ::std::mem::align_of::<f32>(),
            "`Floats` needs a struct that has fields, no gaps between or after them, and is not packed",
        );
        unsafe impl ::kumiki::Floats for #ident where #(#types: ::kumiki::Floats),* {}
    })
}

fn is_repr_c(attribute: &Attribute) -> bool {
    let has_c = |list: &syn::MetaList| list.tokens.clone().into_iter().any(|token| token.to_string() == "C");
    attribute.path().is_ident("repr") && attribute.meta.require_list().is_ok_and(has_c)
}
