//! `#[service]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, ReturnType, Signature, Visibility};

use crate::arguments::Arguments;
use crate::callback::parameter_types;
use crate::options::{Options, doc, location, submit};

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let of = Options::parse(options, &["of"])?.one("of");
    let parts = |input: ParseStream<'_>| {
        Ok((input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?, input.parse()?))
    };
    let (attributes, visibility, mut signature, body): (Vec<Attribute>, Visibility, Signature, TokenStream) =
        parts.parse2(item)?;
    let ident = signature.ident.clone();
    let takes_context = !parameter_types(&signature)?.is_empty();
    let has_body = body.to_string() != ";";
    let (ReturnType::Type(_, result), true, true) = (signature.output.clone(), takes_context, has_body == of.is_none())
    else {
        let end = if of.is_some() { ";" } else { " { .. }" };
        return Err(syn::Error::new(
            ident.span(),
            format!("write it as `fn {ident}(cx: &ReadContext, ..) -> Result<..>{end}`"),
        ));
    };
    let arguments = Arguments::take(&mut signature)?;
    let (declared, names, types) = (arguments.declare(), &arguments.names, &arguments.types);
    let name = of.as_ref().map_or_else(|| ident.unraw().to_string(), syn::LitStr::value);
    let (doc, location) = (doc(&attributes), location(ident.span()));
    let registered = |serve: TokenStream| {
        let declaration = submit(quote!(ServiceDeclaration {
            name: #name,
            doc: #doc,
            location: #location,
            arguments: ::kumiki::value::Schema::of::<__Arguments>,
            answer: ::kumiki::value::Schema::of::<<#result as ::kumiki::glue::ServiceResult>::Answer>,
            code: ::kumiki::abi::services::ServiceCode { id: &__ID, serve: #serve },
        }));
        quote! {
            #declared

            static __ID: ::std::sync::atomic::AtomicU32 = ::std::sync::atomic::AtomicU32::new(u32::MAX);

            #declaration
        }
    };
    if of.is_some() {
        let registered = registered(quote!(::std::option::Option::None));
        return Ok(quote! {
            #(#attributes)*
            #[track_caller]
            #visibility fn #ident(__cx: &::kumiki::ReadContext, #(#names: #types),*) -> #result {
                #registered
                ::kumiki::glue::call_service(__cx, &__ID, &__Arguments { #(#names),* })
            }
        });
    }
    let registered = registered(quote!(::std::option::Option::Some(::kumiki::glue::serve::<__Arguments>)));
    Ok(quote! {
        #(#attributes)*
        #visibility #signature #body

        const _: () = {
            #registered

            impl ::kumiki::glue::ServiceBody for __Arguments {
                fn run(self, __cx: &::kumiki::ReadContext) -> ::kumiki::Result<impl ::kumiki::Field> {
                    #ident(__cx, #(self.#names),*)
                }
            }
        };
    })
}
