//! Builds the outline of a coroutine's function: it lists the steps, waits, conditions and loops as sites, and rewrites
//! each to report its site to the journal.

mod flow;
mod locals;
mod tokens;

use locals::{Locals, Use};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, FnArg, ItemFn, Pat, Stmt, Token, parse_quote};
use tokens::{hash, words};

/// The methods of `Co` that leave nothing in the journal themselves.
const UNRECORDED: [&str; 3] = ["me", "listen", "restart"];
const FORKS: [&str; 4] = ["first", "all", "first_of", "all_of"];
const WAITS: [&str; 9] =
    ["next_frame", "frames", "seconds", "unscaled_seconds", "until", "message", "gone", "join", "sound_ended"];

struct Outliner {
    /// The name of the function's `Co` parameter.
    co: String,
    sites: Vec<TokenStream>,
    sites_in_closures: usize,
    span: Span,
    locals: Locals,
    context: VisitContext,
}

/// What surrounds the code that is being visited.
#[derive(Clone, Default)]
struct VisitContext {
    cfgs: Vec<TokenStream>,
    /// A hash of the enclosing branches and loops, with their count in the lowest byte.
    parent: u32,
    /// A hash of the pattern of the `let`.
    binding: u32,
    /// The text of the expression whose value the statement discards.
    unused: Option<Vec<String>>,
    /// Conditions are not recorded in a closure, a macro or a loop without steps, where their number is unbounded.
    is_untracked: bool,
    /// The code is the condition of a branch or a loop that has steps.
    guards_steps: bool,
    /// The code is in a closure that is stored in a local.
    is_in_named_closure: bool,
    /// The name and text of the call that the code is an argument of, for the site if the argument is `co`.
    call: Option<(u32, Vec<String>)>,
}

/// `co` is the index of the `Co` among the parameters.
pub fn apply(function: &mut ItemFn, co: usize) {
    let Some(FnArg::Typed(parameter)) = function.sig.inputs.iter_mut().nth(co) else { return };
    let name = match &*parameter.pat {
        Pat::Ident(name) => name.ident.clone(),
        _ => Ident::new("__unnamed", Span::mixed_site()),
    };
    *parameter.pat = parse_quote!(#name);
    let sites = vec![quote!(::kumiki::glue::Site::ABSENT)];
    let mut outliner = Outliner {
        co: name.to_string(),
        sites,
        sites_in_closures: 0,
        span: name.span(),
        locals: Locals::new(&function.block),
        context: VisitContext::default(),
    };
    for (_, input) in function.sig.inputs.iter().enumerate().filter(|&(index, _)| index != co) {
        outliner.locals.bind_parameter(input);
    }
    outliner.visit_block_mut(&mut function.block);
    let (sites, scope) = (outliner.sites, scope());
    let opening: Block = parse_quote!({
        const __SITES: &[::kumiki::glue::Site] = &[#(#sites),*];
        static __OUTLINE: ::kumiki::glue::Outline = ::kumiki::glue::Outline::new(__SITES);
        let #scope = ::kumiki::glue::enter(#name, &__OUTLINE);
        #[allow(unused_variables)]
        let #name = #scope;
    });
    function.block.stmts.splice(..0, opening.stmts);
}

/// The `Co` of the function, or of the innermost loop iteration.
fn scope() -> Ident {
    Ident::new("__scope", Span::mixed_site())
}

impl Outliner {
    /// Adds a site, and returns the expression for `co` there. `role` names a constant of `Site`, or is `CALL`.
    fn site(&mut self, role: &str, call: u32, text: &[String]) -> Expr {
        let VisitContext { cfgs, parent, binding, unused, .. } = &self.context;
        let flag = Ident::new(if role == "CALL" { "UNUSED_CALL" } else { "UNUSED" }, Span::call_site());
        let role = if role == "CALL" { "WRITE" } else { role };
        let (role, index, scope) = (
            Ident::new(role, Span::call_site()),
            self.sites.len() as u32,
            Ident::new("__scope", Span::mixed_site().located_at(self.span)),
        );
        let unused = (unused.as_deref() == Some(text)).then(|| quote!(| ::kumiki::glue::Site::#flag));
        let (shape, text) = (tokens::shape(text), hash(text));
        let site = quote! {
            ::kumiki::glue::Site::from_words([::kumiki::glue::Site::#role #unused, #call, #binding, #shape, #text, #parent])
        };
        self.sites.push(match cfgs.is_empty() {
            true => site,
            false => quote!(if ::std::cfg!(all(#(#cfgs),*)) { #site } else { ::kumiki::glue::Site::ABSENT }),
        });
        match self.context.is_in_named_closure && self.context.is_untracked {
            true => parse_quote!(::kumiki::glue::ClosureCall::site_or(::kumiki::glue::at(#scope, #index))),
            false => syn::parse_quote_spanned!(self.span=> ::kumiki::glue::at(#scope, #index)),
        }
    }

    fn is_co(&self, expression: &Expr) -> bool {
        matches!(expression, Expr::Path(path) if path.path.is_ident(&self.co)) && !self.locals.has(&self.co)
    }

    /// Visits with a modified context, then restores the context and forgets the names that were bound meanwhile.
    fn within(&mut self, change: impl FnOnce(&mut VisitContext), visit: impl FnOnce(&mut Self)) {
        let (context, bound) = (self.context.clone(), self.locals.count());
        change(&mut self.context);
        visit(self);
        self.context = context;
        self.locals.forget_from(bound);
    }

    fn visit_arguments<'a>(&mut self, name: u32, text: Vec<String>, arguments: impl Iterator<Item = &'a mut Expr>) {
        let outer = self.context.call.replace((name, text));
        arguments.for_each(|argument| self.visit_expr_mut(argument));
        self.context.call = outer;
    }

    /// Visits a local, or a part of one, that is used in this way; or any other expression.
    fn visit_use(&mut self, expression: &mut Expr, usage: Use) {
        match expression {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.visit_use(expr, usage)
            }
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => self.visit_use(&mut unary.expr, usage),
            Expr::Index(index) => {
                self.visit_use(&mut index.expr, usage);
                self.visit_expr_mut(&mut index.index);
            }
            // The left side of an assignment can be a tuple or an array of places.
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. })
                if usage == Use::Change =>
            {
                elems.iter_mut().for_each(|part| self.visit_use(part, usage));
            }
            _ if self.locals.record_use(expression, usage, &self.context.cfgs) => {}
            Expr::Field(field) => self.visit_use(&mut field.base, usage),
            Expr::Path(_) if !self.is_co(expression) => {}
            _ => self.visit_expr_mut(expression),
        }
    }
}

impl VisitMut for Outliner {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let last = if let Some(Stmt::Expr(last, _)) = block.stmts.last() { Some(last) } else { None };
        let outer = self.locals.begin_exit(last, block, self.context.is_untracked);
        self.within(
            |context| context.guards_steps = false,
            |this| block.stmts.iter_mut().for_each(|statement| this.visit_stmt_mut(statement)),
        );
        self.locals.end_exit(outer);
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let context = self.context.clone();
        self.context.cfgs.extend(tokens::conditions(statement));
        match statement {
            Stmt::Local(local) => {
                self.context.binding = hash(locals::names(&local.pat).iter().map(|(name, _)| name.to_string()));
                if let Some(init) = &mut local.init {
                    self.context.unused = matches!(local.pat, Pat::Wild(_)).then(|| outermost_call(&init.expr));
                    self.context.is_in_named_closure |= matches!(*init.expr, Expr::Closure(_));
                    init.diverge.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
                }
                self.bind(&local.pat, local.init.as_mut().map(|init| &mut *init.expr));
            }
            Stmt::Expr(expression, semicolon) => {
                if semicolon.is_some() {
                    (self.context.binding, self.context.unused) = (0, Some(outermost_call(expression)));
                }
                self.visit_expr_mut(expression);
            }
            Stmt::Macro(statement) => self.visit_macro_mut(&mut statement.mac),
            Stmt::Item(_) => {}
        }
        self.context = context;
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        // Compiler errors about `co` should point at the `co` in the author's source.
        let mut tokens = expression.to_token_stream().into_iter();
        self.span = tokens.find(|token| token.to_string() == self.co).map_or(self.span, |co| co.span());
        match expression {
            _ if self.is_co(expression) => {
                let (name, text) = self.context.call.clone().unwrap_or_default();
                *expression = self.site("CALL", name, &text);
            }
            Expr::MethodCall(call) => {
                let (method, text) =
                    (call.method.to_string(), words(&syn::ExprMethodCall { attrs: Vec::new(), ..call.clone() }));
                if !self.is_co(&call.receiver) {
                    self.visit_use(&mut call.receiver, Use::of_method(&method));
                } else if UNRECORDED.contains(&&*method) {
                    let scope = scope();
                    *call.receiver = parse_quote!(#scope);
                } else if FORKS.contains(&&*method) {
                    // The site has no text, so that it still matches after any edit of its branches.
                    *call.receiver = self.site("CONDITION", hash([&method]), &[]);
                    // Each branch gets its own parent hash, which tells identical waits in and beside it apart.
                    for (place, branch) in call.args.iter_mut().enumerate() {
                        let parent = hash([self.context.parent.to_string(), place.to_string()]);
                        self.within(
                            |context| context.parent = parent << 8 | context.parent & 0xff,
                            |this| this.visit_arguments(hash([&method]), text.clone(), std::iter::once(branch)),
                        );
                    }
                    return;
                } else {
                    let role = if WAITS.contains(&&*method) {
                        "WAIT"
                    } else if method == "read" || method == "read_resource" {
                        "READ"
                    } else {
                        "WRITE"
                    };
                    *call.receiver = self.site(role, hash([&method]), &text);
                }
                self.visit_arguments(hash([&method]), text, call.args.iter_mut());
            }
            Expr::Call(call) => {
                let (name, text) =
                    (hash(words(&call.func)), words(&syn::ExprCall { attrs: Vec::new(), ..call.clone() }));
                let co = self.locals.is_closure_with_steps(&call.func).then(|| self.site("CALL", name, &text));
                self.visit_use(&mut call.func, Use::MayChange);
                self.visit_arguments(name, text, call.args.iter_mut());
                if let Some(co) = co {
                    let attributes = std::mem::take(&mut call.attrs);
                    *expression = parse_quote!(#(#attributes)* ::kumiki::glue::ClosureCall::begin(#co).end(#call));
                }
            }
            Expr::Assign(assign) => {
                self.visit_expr_mut(&mut assign.right);
                self.visit_use(&mut assign.left, Use::Change);
            }
            Expr::Binary(binary) if is_assignment(binary.op) => {
                self.visit_use(&mut binary.left, Use::Change);
                self.visit_expr_mut(&mut binary.right);
            }
            Expr::Binary(binary) if is_comparison(binary.op) && binary.attrs.is_empty() => {
                self.visit_condition(expression)
            }
            Expr::Reference(reference) => {
                self.visit_use(
                    &mut reference.expr,
                    if reference.mutability.is_some() { Use::Change } else { Use::Borrow },
                );
            }
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.visit_use(expression, Use::Read),
            Expr::If(_) | Expr::Match(_) => self.visit_branches(expression),
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => self.visit_loop(expression),
            Expr::Closure(closure) => self.visit_captures(true, |this| {
                closure.inputs.iter().for_each(|input| this.bind(input, None));
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::Async(block) => {
                self.visit_captures(tokens::count(&block.block, &self.co) == 0, |this| {
                    this.visit_block_mut(&mut block.block)
                });
            }
            Expr::Return(_) | Expr::Break(_) => {
                let outer = self.locals.begin_exit(Some(expression), expression, self.context.is_untracked);
                visit_mut::visit_expr_mut(self, expression);
                self.locals.end_exit(outer);
            }
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        if self.is_co(&field.expr) {
            field.colon_token.get_or_insert_default();
        }
        self.visit_expr_mut(&mut field.expr);
    }

    /// A macro may do anything to the locals that it names. If it takes expressions, its uses of `co` are sites.
    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        const FUNCTION_LIKE: &str =
            "vec format info warn error println eprintln panic assert assert_eq assert_ne matches";
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let parsed = call.parse_body_with(|input: ParseStream<'_>| match &*name {
            "matches" => Ok((Punctuated::from_iter([input.parse::<Expr>()?]), input.parse::<TokenStream>()?)),
            _ => Ok((Punctuated::<Expr, Token![,]>::parse_terminated(input)?, TokenStream::new())),
        });
        let text = words(&call.tokens);
        let opaque = match &parsed {
            Ok((_, pattern)) if FUNCTION_LIKE.split(' ').any(|known| known == name) => words(pattern),
            _ => text.clone(),
        };
        self.locals.record_opaque_uses(&opaque, &self.context.cfgs);
        if let Ok((mut arguments, pattern)) = parsed {
            self.within(
                |context| context.is_untracked = true,
                |this| arguments.iter_mut().for_each(|it| this.visit_expr_mut(it)),
            );
            if text.contains(&self.co) {
                call.tokens = quote!(#arguments #pattern);
            }
        }
    }

    // These contain at most constant expressions.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}

impl Outliner {
    /// Visits what a pattern is matched against, and brings the pattern's names into scope.
    fn bind(&mut self, pattern: &Pat, source: Option<&mut Expr>) {
        let source = source.map(|source| self.visit_source(pattern, source));
        self.locals.bind(pattern, source.as_ref());
    }

    fn visit_source(&mut self, patterns: &impl ToTokens, source: &mut Expr) -> locals::Source {
        let (patterns, start) = (words(patterns), self.locals.begin_source(patterns, source));
        let usage = match patterns.iter().position(|word| word == "ref") {
            Some(_) if patterns.windows(2).any(|pair| pair == ["ref", "mut"]) => Use::Change,
            Some(_) => Use::Borrow,
            None => Use::Read,
        };
        let before = self.sites_in_closures;
        self.visit_use(source, usage);
        self.locals.end_source(start, self.sites_in_closures > before)
    }

    /// Visits a closure or an `async` block.
    fn visit_captures(&mut self, is_untracked: bool, visit: impl FnOnce(&mut Self)) {
        let (outer, sites) = (self.locals.begin_captures(), self.sites.len());
        self.within(|context| context.is_untracked = is_untracked, visit);
        self.locals.end_captures(outer);
        self.sites_in_closures += self.sites.len() - sites;
    }
}

/// The text of an expression without the `.await` and `?` after it, and without its attributes.
fn outermost_call(expression: &Expr) -> Vec<String> {
    match expression {
        Expr::Await(syn::ExprAwait { base: inner, .. }) | Expr::Try(syn::ExprTry { expr: inner, .. }) => {
            outermost_call(inner)
        }
        Expr::MethodCall(call) => words(&syn::ExprMethodCall { attrs: Vec::new(), ..call.clone() }),
        Expr::Call(call) => words(&syn::ExprCall { attrs: Vec::new(), ..call.clone() }),
        _ => vec![String::new()],
    }
}

fn is_comparison(operator: BinOp) -> bool {
    matches!(operator, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}

fn is_assignment(operator: BinOp) -> bool {
    !is_comparison(operator) && words(&operator).last().is_some_and(|sign| sign == "=")
}
