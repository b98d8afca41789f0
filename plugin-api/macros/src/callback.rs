//! `#[processor]`, `#[handler]`, `#[on_add]`, `#[on_remove]` and `#[on_restore]`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{FnArg, ItemFn, Signature, Type};

use crate::options::{Options, doc, location, submit};

#[derive(Clone, Copy)]
pub enum Role {
    Processor,
    Handler,
    Added,
    Removed,
    Restored,
}

pub fn expand(role: Role, options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let allowed: &[&str] = match role {
        Role::Processor => &["before", "after", "late", "apply_patches"],
        Role::Handler => &["before", "after"],
        Role::Added | Role::Removed | Role::Restored => &[],
    };
    let options = Options::parse(options, allowed)?;
    let function: ItemFn = syn::parse2(item.clone())?;
    if let Some(keyword) = function.sig.asyncness {
        return Err(syn::Error::new(keyword.span, "this must finish within one frame, so it cannot be `async`"));
    }
    let types = parameter_types(&function.sig)?;
    let (late, apply_patches) = (options.has("late"), options.has("apply_patches"));
    if late && apply_patches {
        return Err(syn::Error::new(function.sig.ident.span(), "a `late` processor cannot `apply_patches`"));
    }
    let kind = match role {
        Role::Processor => quote!(Processor { late: #late, apply_patches: #apply_patches }),
        Role::Handler => quote!(Handler),
        Role::Added => quote!(Added),
        Role::Removed => quote!(Removed),
        Role::Restored => quote!(Restored),
    };
    let ident = &function.sig.ident;
    let check = check(role, ident.span());
    let fetched = types.iter().map(|ty| {
        // Using the type's span makes a borrow error point at the parameter.
        let fetch = quote_spanned!(Span::call_site().located_at(ty.span())=> ::kumiki::glue::Param::fetch(__call));
        quote!(unsafe { #fetch }?)
    });
    let (name, doc, location) = (ident.unraw().to_string(), doc(&function.attrs), location(ident.span()));
    let (before, after) = (options.all("before"), options.all("after"));
    let declaration = submit(quote!(CallbackDeclaration {
        name: #name,
        kind: ::kumiki::glue::CallbackKind::#kind,
        before: &[#(#before),*],
        after: &[#(#after),*],
        doc: #doc,
        location: #location,
        describe: |__signature| { #(<#types as ::kumiki::glue::Param>::describe(__signature);)* },
        code: __code,
    }));
    Ok(quote! {
        #item

        const _: () = {
            let __param_kinds: &[::kumiki::glue::ParamKind] = &[#(<#types as ::kumiki::glue::Param>::KIND),*];
            #check

            unsafe extern "C" fn __code(
                __cx: &::kumiki::abi::RawContext,
                __me: ::kumiki::Object,
                __data: *mut u8,
            ) -> ::kumiki::abi::Status {
                #[inline(always)]
                fn __body(__call: ::kumiki::glue::Call<'_>) -> ::kumiki::Result {
                    ::kumiki::glue::IntoResult::into_result(#ident(#(#fetched),*))
                }
                unsafe { ::kumiki::glue::run_callback(__cx, __me, __data, __body) }
            }

            #declaration
        };
    })
}

/// The parameter types of a free function that is not generic.
pub fn parameter_types(signature: &Signature) -> syn::Result<Vec<&Type>> {
    if !signature.generics.params.is_empty() {
        return Err(syn::Error::new(signature.generics.span(), "the engine calls this, so it cannot be generic"));
    }
    let types = signature.inputs.iter().map(|input| match input {
        FnArg::Typed(typed) => Ok(&*typed.ty),
        FnArg::Receiver(receiver) => {
            Err(syn::Error::new(receiver.span(), "this must be a free function, without `self`"))
        }
    });
    types.collect()
}

/// Asserts at compile time that the parameters suit the role.
fn check(role: Role, span: Span) -> TokenStream {
    let count = |param_kind: TokenStream| quote!(::kumiki::glue::ParamKind::#param_kind.count(__param_kinds));
    let (objects, components, messages) = (count(quote!(Object)), count(quote!(Component)), count(quote!(Message)));
    let (condition, advice) = match role {
        Role::Processor => (
            quote!(#objects + #components + #messages == 0),
            "a processor has no object or message of its own: take components through a `Query`",
        ),
        Role::Restored => (
            quote!(#objects + #components + #messages == 0),
            "`on_restore` runs once for the whole game: take components through a `Query`",
        ),
        Role::Handler => (quote!(#messages == 1), "a handler takes a reference to exactly one `#[message]`"),
        Role::Added | Role::Removed => (
            quote!(#components == 1 && #messages == 0),
            "a hook takes a reference to exactly one component, and no message; take other components as `Option`",
        ),
    };
    quote_spanned!(span=> ::std::assert!(#condition, #advice);)
}
