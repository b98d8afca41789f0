//! `#[derive(Field)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, LitStr, Member, Type};

use crate::options::{Options, doc};

/// One field of a struct or variant.
struct FieldSpec<'a> {
    member: Member,
    /// What the field is bound to in a pattern.
    local: Ident,
    name: String,
    was: Vec<LitStr>,
    doc: String,
    ty: &'a Type,
    encoding: Encoding,
    /// The fields of its `FieldInfo` that only the editor reads.
    hints: Vec<TokenStream>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Field,
    Serde,
    Skip,
}

pub fn derive(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let methods = match &input.data {
        Data::Struct(data) => struct_methods(&specs(&data.fields)?),
        Data::Enum(data) => enum_methods(&input, data)?,
        Data::Union(data) => {
            return Err(syn::Error::new(data.union_token.span, "a union cannot be a field; use an enum"));
        }
    };
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(syn::Error::new(
            lifetime.span(),
            "the engine stores this data, so it cannot borrow; use owned values",
        ));
    }
    let name = &input.ident;
    let fields: Vec<&Fields> = match &input.data {
        Data::Struct(data) => vec![&data.fields],
        Data::Enum(data) => data.variants.iter().map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    };
    let specs = fields.into_iter().map(specs).collect::<syn::Result<Vec<_>>>()?;
    let types = specs.iter().flatten().filter(|spec| spec.encoding == Encoding::Field).map(|spec| spec.ty);
    let order = quote!(#(<#types as ::kumiki::Field>::has_repeatable_order::<__Asker>();)*);
    if input.generics.type_params().next().is_some() {
        input.generics.type_params_mut().for_each(|param| param.bounds.push(syn::parse_quote!(::kumiki::Field)));
        input.generics.make_where_clause().predicates.push(syn::parse_quote!(Self: ::std::default::Default));
    }
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let initial = quote_spanned!(name.span()=> <Self as ::std::default::Default>::default());
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #generics ::kumiki::Field for #name #arguments #bounds {
            fn initial() -> Self {
                #initial
            }

            fn has_repeatable_order<__Asker>() {
                #order
            }

            #methods
        }
    })
}

fn specs(fields: &Fields) -> syn::Result<Vec<FieldSpec<'_>>> {
    let spec = |(index, (field, member)): (usize, (_, Member))| {
        let field: &syn::Field = field;
        let options = Options::of_field(
            &field.attrs,
            &["was", "name", "skip", "serde", "range", "unit", "multiline", "runtime"],
        )?;
        let rust_name = field.ident.as_ref().map_or_else(|| index.to_string(), |ident| ident.unraw().to_string());
        Ok(FieldSpec {
            member,
            local: format_ident!("__field{index}"),
            name: options.one("name").map_or(rust_name, |name| name.value()),
            was: options.all("was"),
            doc: doc(&field.attrs),
            ty: &field.ty,
            hints: [
                (options.range.as_ref())
                    .map(|[least, most]| quote!(range: ::std::option::Option::Some([(#least) as f64, (#most) as f64]))),
                options.one("unit").map(|unit| quote!(unit: #unit.into())),
                options.has("multiline").then(|| quote!(is_multiline: true)),
                options.has("runtime").then(|| quote!(is_runtime: true)),
            ]
            .into_iter()
            .flatten()
            .collect(),
            encoding: match (options.has("skip"), options.has("serde")) {
                (true, _) => Encoding::Skip,
                (false, true) => Encoding::Serde,
                (false, false) => Encoding::Field,
            },
        })
    };
    fields.iter().zip(fields.members()).enumerate().map(spec).collect()
}

fn struct_methods(specs: &[FieldSpec<'_>]) -> TokenStream {
    let fields = describe(specs, |member| quote!(::std::mem::offset_of!(Self, #member)));
    let has_skipped = specs.iter().any(|spec| spec.encoding == Encoding::Skip);
    let (pattern, write, read) = (pattern(specs), write(specs), read(specs));
    quote! {
        fn describe(__schema: &mut ::kumiki::value::SchemaBuilder) -> ::kumiki::value::Kind {
            ::kumiki::value::Kind::Record { fields: #fields, has_skipped: #has_skipped }
        }

        fn write(&self, __out: &mut ::kumiki::value::Writer) {
            let Self #pattern = self;
            #write
        }

        fn read(&mut self, __input: &mut ::kumiki::value::Reader<'_>) {
            let Self #pattern = self;
            #read
        }
    }
}

fn enum_methods(input: &DeriveInput, data: &DataEnum) -> syn::Result<TokenStream> {
    let (mut described, mut written, mut read_arms) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &data.variants {
        let options = Options::of_field(&variant.attrs, &["was", "name"])?;
        let (ident, was, doc) = (&variant.ident, options.all("was"), doc(&variant.attrs));
        let name = options.one("name").map_or_else(|| ident.unraw().to_string(), |name| name.value());
        let specs = specs(&variant.fields)?;
        let (fields, pattern, write, read) =
            (describe(&specs, |_| quote!(0)), pattern(&specs), write(&specs), read(&specs));
        let initial = specs.iter().map(|FieldSpec { member, ty, encoding, .. }| match encoding {
            Encoding::Field => quote_spanned!(ty.span()=> #member: <#ty as ::kumiki::Field>::initial()),
            _ => quote_spanned!(ty.span()=> #member: ::std::default::Default::default()),
        });
        let has_default_layout = variant.discriminant.is_none()
            && !input.attrs.iter().any(|attr| attr.path().is_ident("repr"))
            && specs.iter().all(|spec| spec.encoding == Encoding::Field);
        let info = quote!(::kumiki::value::VariantInfo::new(#name, &[#(#was),*], #doc, #fields));
        described.push(quote!(::kumiki::value::VariantInfo { has_default_layout: #has_default_layout, ..#info }));
        written.push(quote!(Self::#ident #pattern => { __out.variant(#name); #write }));
        read_arms.push(quote! {
            ::std::option::Option::Some(#name) => {
                if !::std::matches!(self, Self::#ident { .. }) {
                    *self = Self::#ident { #(#initial),* };
                }
                if let Self::#ident #pattern = self { #read }
            }
        });
    }
    let numbers = if is_plain(input, data) {
        let idents = data.variants.iter().map(|variant| &variant.ident);
        quote!(::std::option::Option::Some(::std::vec![#(Self::#idents as i64),*]))
    } else {
        quote!(::std::option::Option::None)
    };
    Ok(quote! {
        fn describe(__schema: &mut ::kumiki::value::SchemaBuilder) -> ::kumiki::value::Kind {
            ::kumiki::value::Kind::Enum { variants: ::std::vec![#(#described),*], numbers: #numbers }
        }

        fn write(&self, __out: &mut ::kumiki::value::Writer) {
            match self { #(#written)* }
        }

        #[allow(irrefutable_let_patterns)]
        fn read(&mut self, __input: &mut ::kumiki::value::Reader<'_>) {
            match __input.variant() {
                #(#read_arms)*
                ::std::option::Option::Some(_) => { __input.skip(); __input.lose(); }
                ::std::option::Option::None => {}
            }
        }
    })
}

/// Only an enum without data and with an integer `repr` has the same layout under every compiler.
fn is_plain(input: &DeriveInput, data: &DataEnum) -> bool {
    let is_integer = |repr: Ident| ["u8", "u16", "u32", "i8", "i16", "i32"].iter().any(|name| repr == name);
    data.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit))
        && input.attrs.iter().any(|attr| attr.path().is_ident("repr") && attr.parse_args().is_ok_and(is_integer))
}

fn stored<'p, 'a>(specs: &'p [FieldSpec<'a>]) -> impl Iterator<Item = &'p FieldSpec<'a>> {
    specs.iter().filter(|spec| spec.encoding != Encoding::Skip)
}

fn pattern(specs: &[FieldSpec<'_>]) -> TokenStream {
    let bindings = stored(specs).map(|FieldSpec { member, local, .. }| quote!(#member: #local));
    quote!({ #(#bindings,)* .. })
}

fn describe(specs: &[FieldSpec<'_>], offset: impl Fn(&Member) -> TokenStream) -> TokenStream {
    let fields = stored(specs).map(|FieldSpec { member, name, was, doc, ty, encoding, hints, .. }| {
        let node =
            if *encoding == Encoding::Serde { quote!(__schema.add_opaque()) } else { quote!(__schema.add::<#ty>()) };
        let offset = offset(member);
        let info = quote!(::kumiki::value::FieldInfo::new(#name, &[#(#was),*], #doc, #offset, #node));
        if hints.is_empty() { info } else { quote!(::kumiki::value::FieldInfo { #(#hints,)* ..#info }) }
    });
    quote!(::std::vec![#(#fields),*])
}

fn write(specs: &[FieldSpec<'_>]) -> TokenStream {
    let count = stored(specs).count();
    let fields = stored(specs).map(|FieldSpec { local, name, ty, encoding, .. }| match encoding {
        Encoding::Serde => quote!(__out.name(#name); ::kumiki::through_serde!(__out.serde::<#ty>(#local));),
        _ => quote!(__out.field::<#ty>(#name, #local);),
    });
    let skip = (count < specs.len()).then(|| quote!(__out.skip();));
    quote!(#skip __out.record(#count); #(#fields)*)
}

fn read(specs: &[FieldSpec<'_>]) -> TokenStream {
    let arms = stored(specs).map(|FieldSpec { local, name, ty, encoding, .. }| match encoding {
        Encoding::Serde => quote!(#name => ::kumiki::through_serde!(__input.serde::<#ty>(#local)),),
        _ => quote!(#name => __input.read_into::<#ty>(#local),),
    });
    quote!(__input.record(&mut |__name, __input| match __name { #(#arms)* _ => __input.skip() });)
}
