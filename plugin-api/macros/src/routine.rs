//! `#[coroutine]`, `#[subroutine]` and `#[effect]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{FnArg, ItemFn, Type, Visibility};

use crate::arguments::Arguments;
use crate::callback::parameter_types;
use crate::options::{Options, doc, location, submit};
use crate::outline;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Coroutine,
    Effect,
}

/// Replaces the `async fn` with a function that only packs its arguments. The engine runs the body with those.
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
    let arguments = Arguments::take(&mut body.sig)?;
    if role == Role::Coroutine {
        outline::apply(&mut body, 0);
    }
    let (declared, names, types) = (arguments.declare(), &arguments.names, &arguments.types);
    let ident = std::mem::replace(&mut body.sig.ident, format_ident!("__body"));
    let (attributes, visibility) =
        (std::mem::take(&mut body.attrs), std::mem::replace(&mut body.vis, Visibility::Inherited));
    let (name, doc, location, is_effect) =
        (ident.unraw().to_string(), doc(&attributes), location(ident.span()), role == Role::Effect);
    let make_call = if is_effect { quote!(effect_call) } else { quote!(coroutine_call) };
    let declaration = submit(quote!(RoutineDeclaration {
        name: #name,
        is_effect: #is_effect,
        was: &[#(#was),*],
        doc: #doc,
        location: #location,
        schema: ::kumiki::value::Schema::of::<__Arguments>,
        code: ::kumiki::abi::routines::RoutineCode { id: &__ID, create: ::kumiki::glue::#create::<__Arguments> },
    }));
    Ok(quote! {
        #(#attributes)*
        #visibility fn #ident(#(#names: #types),*) -> ::kumiki::#call {
            #body

            #declared

            impl ::kumiki::glue::#runner for __Arguments {
                fn run(self, token: ::kumiki::#token) -> impl ::std::future::Future<Output: ::kumiki::glue::IntoResult> #send + 'static {
                    __body(token, #(self.#names),*)
                }
            }

            static __ID: ::std::sync::atomic::AtomicU32 = ::std::sync::atomic::AtomicU32::new(u32::MAX);

            #declaration

            ::kumiki::glue::#make_call(&__ID, &__Arguments { #(#names),* })
        }
    })
}

pub fn expand_subroutine(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    Options::parse(options, &[])?;
    let mut function: ItemFn = syn::parse2(item)?;
    let is_co = |input: &FnArg| {
        let FnArg::Typed(typed) = input else { return false };
        matches!(&*typed.ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Co"))
    };
    let Some(co) = function.sig.inputs.iter().position(is_co).filter(|_| function.sig.asyncness.is_some()) else {
        let advice = format!("write it as `async fn {}(co: Co, ..)`", function.sig.ident);
        return Err(syn::Error::new(function.sig.ident.span(), advice));
    };
    outline::apply(&mut function, co);
    Ok(quote!(#function))
}
