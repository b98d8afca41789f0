//! Instruments the conditions, branches and loops of a coroutine's function.

use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Pat, parse_quote};

use super::tokens::{self, hash, shape, words};
use super::{Outliner, is_comparison, scope};

impl Outliner {
    /// Records each operand of `&&` and `||` separately, so that the same operands are evaluated when catching up.
    pub(super) fn visit_condition(&mut self, condition: &mut Expr) {
        let text = words(condition);
        match condition {
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_condition(&mut binary.left);
                return self.visit_condition(&mut binary.right);
            }
            Expr::Paren(inner) => return self.visit_condition(&mut inner.expr),
            Expr::Let(test) => return self.bind(&test.pat, Some(&mut test.expr)),
            Expr::Binary(binary) if is_comparison(binary.op) => visit_mut::visit_expr_binary_mut(self, binary),
            _ => self.visit_expr_mut(condition),
        }
        // A condition that uses only constants and guards no step is not recorded, so an edit to it applies
        // immediately.
        let is_constant =
            !self.context.guards_steps && !text.iter().any(|word| self.locals.has(word) || *word == self.co);
        if !self.context.is_untracked && !is_constant {
            let co = self.site("CONDITION", hash(["if"]), &text);
            *condition = parse_quote!(::kumiki::glue::record_condition(#co, #condition));
        }
    }

    pub(super) fn visit_branches(&mut self, branches: &mut Expr) {
        let has_steps =
            [&self.co, "await", "return", "break", "continue"].iter().any(|word| tokens::count(branches, word) > 0);
        match branches {
            Expr::If(branch) => {
                let head = shape(&words(&branch.cond));
                self.within(
                    |context| context.guards_steps = has_steps,
                    |this| {
                        this.visit_condition(&mut branch.cond);
                        this.nest(head, |this| this.visit_block_mut(&mut branch.then_branch));
                    },
                );
                if let Some((_, otherwise)) = &mut branch.else_branch {
                    self.nest(!head, |this| this.visit_expr_mut(otherwise));
                }
            }
            Expr::Match(choice) => {
                let patterns = choice.arms.iter().map(|arm| &arm.pat);
                let source = self.visit_source(&quote!(#(#patterns)*), &mut choice.expr);
                for arm in &mut choice.arms {
                    self.nest(shape(&words(&arm.pat)), |this| {
                        this.context.cfgs.extend(tokens::conditions(arm));
                        this.locals.bind(&arm.pat, Some(&source));
                        if let Pat::Guard(guarded) = &mut arm.pat {
                            this.visit_condition(&mut guarded.guard);
                        }
                        this.visit_expr_mut(&mut arm.body);
                    });
                }
            }
            _ => {}
        }
    }

    /// Rewrites a loop with steps into a `loop` in which each pass either runs one iteration or records the locals. The
    /// recording comes after the body in the source, where the compiler has inferred the locals' types.
    pub(super) fn visit_loop(&mut self, whole: &mut Expr) {
        let mut head = whole.clone();
        let (Expr::Loop(syn::ExprLoop { attrs, label, body, .. })
        | Expr::While(syn::ExprWhile { attrs, label, body, .. })
        | Expr::ForLoop(syn::ExprForLoop { attrs, label, body, .. })) = &mut head
        else {
            return;
        };
        let (attributes, label, mut body) =
            (std::mem::take(attrs), label.take(), std::mem::replace(body, parse_quote!({})));
        let text = words(&head);
        let repeated = match &head {
            Expr::While(syn::ExprWhile { cond, .. }) => quote!(#cond #body),
            _ => quote!(#body),
        };
        if self.context.is_untracked || tokens::count(&repeated, &self.co) + tokens::count(&repeated, "await") == 0 {
            return self.within(|_| {}, |this| this.visit_plain_loop(whole));
        }
        let [this, items, locals] = ["__loop", "__items", "__locals"].map(|name| Ident::new(name, Span::mixed_site()));
        let (scope, outer_locals) = (scope(), self.locals.count());
        let (mut source, mut opening, mut item_probe) = (None, None, None);
        if let Expr::ForLoop(syn::ExprForLoop { pat, expr, .. }) = &mut head {
            source = Some(self.visit_source(pat, expr));
            self.locals.bind(&parse_quote!(#items), source.as_ref());
            // An iterator that runs steps as it advances cannot be fast-forwarded.
            let is_lazy = source.as_ref().is_some_and(|source| source.has_steps);
            opening = Some(quote!(::std::iter::IntoIterator::into_iter(#expr)));
            item_probe = Some(match is_lazy {
                true => quote!(#locals.keep_iterations();),
                false => quote!(::kumiki::glue::Probe::of_items(&#items).on_read(&mut #locals);),
            });
        }
        let (co, mut iteration) = (self.site("LOOP", hash(["loop"]), &text), quote!());
        self.locals.begin_loop(label.as_ref(), &repeated, &body);
        self.nest(shape(&text), |outliner| {
            match &mut head {
                Expr::ForLoop(syn::ExprForLoop { pat, .. }) => outliner.locals.bind(pat, source.as_ref()),
                Expr::While(syn::ExprWhile { cond, .. }) => {
                    outliner.context.guards_steps = true;
                    outliner.visit_condition(cond);
                }
                _ => {}
            }
            outliner.visit_block_mut(&mut body);
            iteration = match &head {
                Expr::ForLoop(syn::ExprForLoop { pat, .. }) => {
                    let item = Ident::new("__item", Span::mixed_site());
                    let fingerprint = match **pat {
                        Pat::Wild(_) => quote!(|_| ::std::option::Option::None),
                        _ => quote!(|#item| ::kumiki::glue::Probe::of(#item).fingerprint(#item)),
                    };
                    quote! {
                        match #this.item(#scope, &mut #items, #fingerprint) {
                            ::std::option::Option::Some(#pat) => #body
                            ::std::option::Option::None => break,
                        }
                    }
                }
                Expr::While(syn::ExprWhile { cond, .. }) => quote!(if #cond #body else { break }),
                _ => body.stmts.iter().map(ToTokens::to_token_stream).collect(),
            };
        });
        let (changed, probes) = self.locals.end_loop(&locals);
        self.locals.forget_from(outer_locals);
        let iterations = quote! {
            let mut #this = ::kumiki::glue::Loop::begin(#co).await;
            #label loop {
                if let ::std::option::Option::Some(#scope) = #this.iteration() {
                    #iteration
                } else {
                    #[allow(unused_mut)]
                    let mut #locals = #this.locals(&[#(#changed),*]);
                    #item_probe
                    #probes
                    #this.keep(#locals);
                }
            }
        };
        *whole = match opening {
            Some(opening) => parse_quote!(#(#attributes)* match #opening { mut #items => { #iterations } }),
            None => parse_quote!(#(#attributes)* { #iterations }),
        };
    }

    fn visit_plain_loop(&mut self, whole: &mut Expr) {
        if let Expr::ForLoop(plain) = whole {
            self.bind(&plain.pat, Some(&mut plain.expr));
        }
        self.context.is_untracked = true;
        match whole {
            Expr::While(syn::ExprWhile { cond, body, .. }) => {
                self.visit_condition(cond);
                self.visit_block_mut(body);
            }
            Expr::Loop(syn::ExprLoop { body, .. }) | Expr::ForLoop(syn::ExprForLoop { body, .. }) => {
                self.visit_block_mut(body)
            }
            _ => {}
        }
    }

    /// Visits the code inside a branch or a loop.
    fn nest(&mut self, head: u32, visit: impl FnOnce(&mut Self)) {
        self.within(
            |context| {
                context.parent = hash([context.parent, head].map(|part| part.to_string())) << 8
                    | context.parent.wrapping_add(1) & 0xff
            },
            visit,
        );
    }
}
