//! `#[importer]`, `#[generator]` and `#[job]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{ItemFn, ReturnType, Type, Visibility};

use crate::arguments::Arguments;
use crate::callback::parameter_types;
use crate::options::{Options, doc, location, submit};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Importer,
    Generator,
    Job,
}

/// An importer stays as it is written. A generator or a job is replaced with a function that only packs its arguments.
pub fn expand(role: Role, options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let options = Options::parse(options, if role == Role::Importer { &["extensions"] } else { &["was"] })?;
    let (was, endings) = (options.all("was"), options.all("extensions"));
    let mut function: ItemFn = syn::parse2(item)?;
    let (ident, types) = (function.sig.ident.clone(), parameter_types(&function.sig)?);
    let borrows_first = matches!(types.first(), Some(Type::Reference(first)) if names(&first.elem, ["Import", "Job"]));
    let (is_valid, usage) = match role {
        Role::Importer => (
            borrows_first && types.len() == 1 && !endings.is_empty(),
            format!("#[importer(extensions = [\"ending\"])] fn {ident}(file: &Import)"),
        ),
        Role::Generator => (true, format!("fn {ident}(..)")),
        Role::Job => (borrows_first, format!("fn {ident}(job: &Job, ..)")),
    };
    let (ReturnType::Type(_, result), true, None) = (function.sig.output.clone(), is_valid, function.sig.asyncness)
    else {
        return Err(syn::Error::new(ident.span(), format!("write it as `{usage} -> Result<..>`")));
    };
    let arguments = Arguments::take_after(&mut function.sig, borrows_first.into())?;
    let (declared, names, types) = (arguments.declare(), &arguments.names, &arguments.types);
    let (name, doc, location) = (ident.unraw().to_string(), doc(&function.attrs), location(ident.span()));
    let (kind, run, output) = match role {
        Role::Job => (quote!(Job), quote!(run_job), quote!(::kumiki::abi::imports::DATA)),
        _ => {
            let kind = if role == Role::Importer { quote!(Importer) } else { quote!(Generator) };
            (kind, quote!(run_import), quote!(<#result as ::kumiki::glue::ImportResult>::KIND))
        }
    };
    let declaration = submit(quote!(ExtensionDeclaration {
        name: #name,
        kind: ::kumiki::abi::manifest::ExtensionKind::#kind,
        was: &[#(#was),*],
        doc: #doc,
        endings: &[#(#endings),*],
        location: #location,
        arguments: ::kumiki::value::Schema::of::<__Arguments>,
        output: #output,
        code: ::kumiki::glue::#run::<__Arguments>,
    }));
    let (runner, token, returned) = match role {
        Role::Job => (quote!(JobBody), quote!(Job), quote!(Field)),
        _ => (quote!(ImportBody), quote!(Import), quote!(ImportOutput)),
    };
    let body = if role == Role::Importer { ident.clone() } else { format_ident!("__body") };
    let first = borrows_first.then(|| quote!(__token,));
    let registered = quote! {
        #declared

        impl ::kumiki::glue::#runner for __Arguments {
            fn run(self, __token: &::kumiki::#token) -> ::kumiki::Result<impl ::kumiki::#returned> {
                #body(#first #(self.#names),*)
            }
        }

        #declaration
    };
    let (call, make_call) = match role {
        Role::Importer => return Ok(quote!(#function const _: () = { #registered };)),
        Role::Generator => (quote!(Asset), quote!(generated_asset)),
        Role::Job => (quote!(JobCall<<#result as ::kumiki::glue::ServiceResult>::Answer>), quote!(job_call)),
    };
    function.sig.ident = body;
    let (attributes, visibility) =
        (std::mem::take(&mut function.attrs), std::mem::replace(&mut function.vis, Visibility::Inherited));
    Ok(quote! {
        #(#attributes)*
        #visibility fn #ident(#(#names: #types),*) -> ::kumiki::#call {
            #function

            #registered

            ::kumiki::glue::#make_call(::std::module_path!(), #name, &__Arguments { #(#names),* })
        }
    })
}

fn names(ty: &Type, any: [&str; 2]) -> bool {
    matches!(ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| any.iter().any(|it| last.ident == it)))
}
