//! `#[service]`, `#[gizmo]`, `#[tool]` and `#[panel]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, ItemFn, ReturnType, Signature, Type, Visibility};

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
            role: || ::kumiki::abi::manifest::ServiceRole::Plugins,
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

pub fn expand_gizmo(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    Options::parse(options, &[])?;
    let function: ItemFn = syn::parse2(item)?;
    let ident = &function.sig.ident;
    let types = parameter_types(&function.sig)?;
    let [_, Type::Reference(component)] = &types[..] else {
        return Err(syn::Error::new(
            ident.span(),
            format!("write it as `fn {ident}(gizmo: &Gizmo, value: &Component)`"),
        ));
    };
    let component = &component.elem;
    Ok(for_editor(
        &function,
        quote!(
            #[derive(::kumiki::Field, Default)]
            struct __Arguments {
                object: ::kumiki::Object,
            }
        ),
        quote!(Gizmo { component: <#component as ::kumiki::Data>::type_name().into() }),
        quote!(::kumiki::Gizmo::run(__cx, self.object, |it| {
            ::kumiki::glue::IntoResult::into_result(#ident(it, &*__cx.get::<#component>(self.object)?))
        })),
    ))
}

pub fn expand_tool(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let kind = if Options::parse(options, &["brush"])?.has("brush") { quote!(Brush) } else { quote!(Command) };
    with_form(item, "editor: &Editor", &kind)
}

pub fn expand_panel(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    Options::parse(options, &[])?;
    with_form(item, "panel: &Panel", &quote!(Panel))
}

fn with_form(item: TokenStream, first: &str, kind: &TokenStream) -> syn::Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let ident = function.sig.ident.clone();
    if !matches!(parameter_types(&function.sig)?.first(), Some(Type::Reference(_))) {
        return Err(syn::Error::new(ident.span(), format!("write it as `fn {ident}({first}, ..) -> Result`")));
    }
    let arguments = Arguments::take(&mut function.sig)?;
    let names = &arguments.names;
    let run =
        quote!(::kumiki::Editor::run(__cx, |it| ::kumiki::glue::IntoResult::into_result(#ident(it, #(self.#names),*))));
    Ok(for_editor(
        &function,
        arguments.declare(),
        quote!(Tool { kind: ::kumiki::abi::manifest::ToolKind::#kind, initial: ::kumiki::Value::of(&<__Arguments as ::std::default::Default>::default()) }),
        run,
    ))
}

fn for_editor(function: &ItemFn, arguments: TokenStream, role: TokenStream, run: TokenStream) -> TokenStream {
    let ident = &function.sig.ident;
    let (name, doc, location) = (ident.unraw().to_string(), doc(&function.attrs), location(ident.span()));
    let declaration = submit(quote!(ServiceDeclaration {
        name: #name,
        doc: #doc,
        location: #location,
        arguments: ::kumiki::value::Schema::of::<__Arguments>,
        answer: ::kumiki::value::Schema::of::<::kumiki::Value>,
        role: || ::kumiki::abi::manifest::ServiceRole::#role,
        code: ::kumiki::abi::services::ServiceCode {
            id: &__ID,
            serve: ::std::option::Option::Some(::kumiki::glue::serve::<__Arguments>),
        },
    }));
    quote! {
        #function
        const _: () = {
            #arguments
            static __ID: ::std::sync::atomic::AtomicU32 = ::std::sync::atomic::AtomicU32::new(u32::MAX);
            #declaration
            impl ::kumiki::glue::ServiceBody for __Arguments {
                fn run(self, __cx: &::kumiki::ReadContext) -> ::kumiki::Result<impl ::kumiki::Field> {
                    #run
                }
            }
        };
    }
}
