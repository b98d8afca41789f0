//! `#[component]`, `#[behavior]`, `#[resource]` and `#[message]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::DeriveInput;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::options::{Options, doc, location, submit};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Component,
    Behavior,
    Resource,
    Message,
}

pub fn expand(role: Role, options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let allowed: &[&str] = match role {
        Role::Behavior => &["was"],
        Role::Resource => &["of", "was", "profile", "no_interior_mutability"],
        Role::Component | Role::Message => &["of", "was"],
    };
    let options = Options::parse(options, allowed)?;
    let input: DeriveInput = syn::parse2(item.clone())?;
    if !input.generics.params.is_empty() {
        let advice = "the engine knows a type by one name, so it cannot be generic; declare one type for each use";
        return Err(syn::Error::new(input.generics.span(), advice));
    }
    let ident = &input.ident;
    let class = match role {
        Role::Component | Role::Behavior => quote!(Component),
        Role::Resource => quote!(Resource),
        Role::Message => quote!(Message),
    };
    let behavior = match role {
        Role::Behavior => quote_spanned!(ident.span()=> &::kumiki::glue::behavior_callbacks::<#ident>()),
        _ => quote!(&[]),
    };
    let (is_view, is_profile) = (options.one("of").is_some(), options.has("profile"));
    let has_no_interior_mutability = options.has("no_interior_mutability");
    let name = options.one("of").map_or_else(|| ident.unraw().to_string(), |owner| owner.value());
    let full_name =
        if is_view { quote!(#name.into()) } else { quote!(::kumiki::glue::full_name(::std::module_path!(), #name)) };
    let (was, doc, location) = (options.all("was"), doc(&input.attrs), location(ident.span()));
    let declaration = submit(quote!(TypeDeclaration {
        name: #name,
        class: ::kumiki::abi::manifest::Class::#class,
        is_view: #is_view,
        is_profile: #is_profile,
        has_no_interior_mutability: #has_no_interior_mutability,
        was: &[#(#was),*],
        doc: #doc,
        location: #location,
        schema: ::kumiki::value::Schema::of::<#ident>,
        code: ::kumiki::glue::type_code::<#ident>(&__BINDING),
        behavior: const { #behavior },
    }));
    Ok(quote! {
        #[derive(::kumiki::Field)]
        #item

        const _: () = {
            static __BINDING: ::kumiki::abi::plugin::Binding = ::kumiki::abi::plugin::Binding::unlinked();

            unsafe impl ::kumiki::Data for #ident {
                const CLASS: ::kumiki::abi::manifest::Class = ::kumiki::abi::manifest::Class::#class;

                fn type_name() -> ::std::string::String {
                    #full_name
                }

                #[inline(always)]
                fn binding() -> &'static ::kumiki::abi::plugin::Binding {
                    &__BINDING
                }
            }

            unsafe impl ::kumiki::#class for #ident {}

            #declaration
        };
    })
}
