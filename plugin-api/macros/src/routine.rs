//! `#[coroutine]` and `#[effect]`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, ItemFn, Pat, Type, Visibility};

use crate::callback::parameter_types;
use crate::options::{Options, doc, place};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Coroutine,
    Effect,
}

/// Replaces the `async fn` with a function that only packs its arguments. The engine starts the body from those.
pub fn expand(role: Role, options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let was = Options::parse(options, &["was"])?.all("was");
    let mut body: ItemFn = syn::parse2(item)?;
    let (token, call, runner, create, send) = match role {
        Role::Coroutine => {
            (quote!(Co), quote!(CoroutineCall), quote!(CoroutineBody), quote!(create_coroutine), quote!())
        }
        Role::Effect => (quote!(Fx), quote!(EffectCall), quote!(EffectBody), quote!(create_effect), quote!(+ Send)),
    };
    if body.sig.asyncness.is_none() || parameter_types(&body.sig)?.is_empty() {
        let parameter = token.to_string().to_lowercase();
        let advice = format!("write it as `async fn {}({parameter}: {token}, ..)`", body.sig.ident);
        return Err(syn::Error::new(body.sig.ident.span(), advice));
    }
    let arguments = body.sig.inputs.iter_mut().skip(1).map(argument).collect::<syn::Result<Vec<_>>>()?;
    let names: Vec<&Ident> = arguments.iter().map(|(_, name, _)| name).collect();
    let types: Vec<&Type> = arguments.iter().map(|(_, _, ty)| ty).collect();
    let fields = arguments.iter().map(|(options, name, ty)| quote!(#(#options)* #name: #ty));
    let initial =
        arguments.iter().map(|(_, name, ty)| quote_spanned!(ty.span()=> #name: <#ty as ::kumiki::Field>::initial()));

    let ident = std::mem::replace(&mut body.sig.ident, format_ident!("__body"));
    let (attributes, visibility) =
        (std::mem::take(&mut body.attrs), std::mem::replace(&mut body.vis, Visibility::Inherited));
    let (name, doc, place, is_effect) =
        (ident.unraw().to_string(), doc(&attributes), place(ident.span()), role == Role::Effect);
    Ok(quote! {
        #(#attributes)*
        #visibility fn #ident(#(#names: #types),*) -> ::kumiki::#call {
            #body

            #[derive(::kumiki::Field)]
            struct __Arguments { #(#fields),* }

            impl ::std::default::Default for __Arguments {
                fn default() -> Self {
                    Self { #(#initial),* }
                }
            }

            impl ::kumiki::glue::#runner for __Arguments {
                fn run(self, token: ::kumiki::#token) -> impl ::std::future::Future<Output: ::kumiki::glue::IntoResult> #send + 'static {
                    __body(token, #(self.#names),*)
                }
            }

            static __ID: ::std::sync::atomic::AtomicU32 = ::std::sync::atomic::AtomicU32::new(u32::MAX);

            ::kumiki::glue::submit!(::kumiki::glue::RoutineDeclaration {
                name: #name,
                is_effect: #is_effect,
                was: &[#(#was),*],
                doc: #doc,
                place: #place,
                schema: ::kumiki::value::Schema::of::<__Arguments>,
                code: ::kumiki::abi::routines::RoutineCode { id: &__ID, create: ::kumiki::glue::#create::<__Arguments> },
            });

            ::kumiki::#call(::kumiki::glue::Launch::new(&__ID, &__Arguments { #(#names),* }))
        }
    })
}

/// An argument's `#[field]` options, which it loses, with its name and type.
fn argument(input: &mut FnArg) -> syn::Result<(Vec<Attribute>, Ident, Type)> {
    if let FnArg::Typed(typed) = input
        && let Pat::Ident(name) = &*typed.pat
    {
        if let Type::Reference(reference) = &*typed.ty {
            return Err(syn::Error::new(
                reference.span(),
                "the engine keeps the arguments, so they cannot borrow; pass an owned value",
            ));
        }
        let options = typed.attrs.extract_if(.., |attribute| attribute.path().is_ident("field")).collect();
        return Ok((options, name.ident.clone(), (*typed.ty).clone()));
    }
    Err(syn::Error::new(input.span(), "arguments are carried through a reload by name, so give this one a plain name"))
}
