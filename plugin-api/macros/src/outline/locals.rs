//! Finds the locals that a loop carries from one iteration to the next, as far as the source text shows.
//!
//! The generated code must compile wherever the original does, so it borrows no more than the loop itself could. Where
//! that is in doubt, the journal keeps every iteration of the loop, which is always correct.

use std::collections::BTreeMap;
use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, FnArg, Pat, Stmt};

use super::tokens::{count, count_uses, shape, words};

/// How an expression uses a local, from the least to the most access.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Read,
    Borrow,
    MayChange,
    Change,
}

impl Use {
    /// Assumes the standard library's meaning for method names that are unlikely to mean anything else.
    pub fn of_method(name: &str) -> Self {
        const READS: &str = "len is_empty clone contains contains_key is_some is_none to_string to_owned to_vec abs";
        const BORROWS: &str = "iter keys values as_str as_ref as_slice chars";
        const CHANGES: &str = "push push_back push_front push_str pop pop_back pop_front insert clear retain extend";
        let kinds = [(READS, Self::Read), (BORROWS, Self::Borrow), (CHANGES, Self::Change)];
        kinds
            .into_iter()
            .find(|(names, _)| names.split(' ').any(|known| known == name))
            .map_or(Self::MayChange, |it| it.1)
    }
}

struct Local {
    name: Ident,
    is_mut: bool,
    /// A parameter of type `&mut`, which is treated as the value that it refers to.
    is_mut_reference: bool,
    has_value: bool,
    source: Source,
}

/// What is known about the expression that initialized a local.
#[derive(Clone, Default)]
pub struct Source {
    /// The locals that it may borrow from.
    pub borrows_from: Vec<usize>,
    pub may_hold_mut: bool,
    pub is_closure: bool,
    /// It has a closure or an `async` block that uses `co`.
    pub has_steps: bool,
    /// It ends in `?` or `.await`, so it is the result of steps, whatever their closures contain.
    pub is_result: bool,
    /// It can change with no sign in the source, as a `Cell` can, or it is a closure whose steps run after it returns.
    pub keeps_iterations: bool,
    /// It starts empty, so its type may only be inferred further on.
    pub is_untyped: bool,
}

/// A [`Source`] whose expression is being visited.
pub struct OpenSource {
    source: Source,
    /// The index in `Locals::borrowed` at which its borrows begin, or `None` if it cannot borrow.
    first_borrowed: Option<usize>,
    changes_before: usize,
    has_async: bool,
}

/// A local, or a field of one at any depth.
struct Place {
    local: usize,
    expression: TokenStream,
    usage: Use,
    /// The `cfg` conditions of each use.
    cfgs: Vec<TokenStream>,
}

struct LoopUses {
    /// The locals below this index are declared outside the loop.
    first_own: usize,
    label: Option<syn::Lifetime>,
    places: BTreeMap<Vec<String>, Place>,
    /// Its condition and body.
    text: TokenStream,
    statements: Vec<Stmt>,
}

pub struct Locals {
    function: TokenStream,
    /// The locals in scope, the innermost last.
    bound: Vec<Local>,
    loops: Vec<LoopUses>,
    /// The locals below this index are declared outside the innermost closure or `async` block.
    first_uncaptured: usize,
    /// The same for the loops.
    first_inner_loop: usize,
    /// The loops that the code being visited is sure to exit, so its effects never reach their next iteration.
    left: Vec<Range<usize>>,
    /// Counts the uses that may change a local.
    changes: usize,
    /// Each local that has been used in a way that may borrow it.
    borrowed: Vec<usize>,
}

impl Locals {
    pub fn new(function: &Block) -> Self {
        Self {
            function: function.to_token_stream(),
            bound: Vec::new(),
            loops: Vec::new(),
            first_uncaptured: 0,
            first_inner_loop: 0,
            left: Vec::new(),
            changes: 0,
            borrowed: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.bound.len()
    }

    pub fn forget_from(&mut self, count: usize) {
        self.bound.truncate(count);
        self.borrowed.retain(|&local| local < count);
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn is_closure_with_steps(&self, expression: &Expr) -> bool {
        let local = place(expression).filter(|(path, _)| path.len() == 1).and_then(|(path, _)| self.find(&path[0]));
        local.is_some_and(|local| self.bound[local].source.is_closure && self.bound[local].source.has_steps)
    }

    pub fn bind_parameter(&mut self, parameter: &FnArg) {
        let source = Source { may_hold_mut: count(parameter, "&") * count(parameter, "mut") > 0, ..Source::default() };
        let (first, text) = (self.bound.len(), words(parameter));
        let is_mut_reference = match parameter {
            FnArg::Typed(typed) => {
                self.bind(&typed.pat, Some(&source));
                text[1] == ":" && matches!(&*typed.ty, syn::Type::Reference(it) if it.mutability.is_some())
            }
            FnArg::Receiver(receiver) => {
                let (name, is_mut) = (receiver.self_token.into(), text[0] == "mut");
                self.bound.push(Local { name, is_mut, is_mut_reference: false, has_value: true, source });
                text[0] == "&" && count(parameter, "mut") > 0
            }
        };
        for local in self.bound[first..].iter_mut().filter(|_| is_mut_reference) {
            (local.is_mut, local.is_mut_reference) = (true, true);
        }
    }

    pub fn bind(&mut self, pattern: &Pat, source: Option<&Source>) {
        let has_ref_mut = count(pattern, "ref") * count(pattern, "mut") > 0;
        for (name, is_mut) in names(pattern) {
            let (has_value, mut source) = (source.is_some(), source.cloned().unwrap_or_default());
            source.may_hold_mut |= has_ref_mut;
            self.bound.push(Local { name, is_mut, is_mut_reference: false, has_value, source });
        }
    }

    /// Call this before visiting the expression that a pattern is matched against, and [`Self::end_source`] after.
    pub fn begin_source(&self, patterns: &impl ToTokens, source: &Expr) -> OpenSource {
        const CONTAINERS: &str = "None Default vec Vec VecDeque BTreeMap BTreeSet IndexMap IndexSet HashMap HashSet";
        const SCALARS: &str = "bool char f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize";
        let (patterns, text) = (words(patterns), words(source));
        let is_result =
            matches!(source, Expr::Try(_) | Expr::Await(_)) && count_uses(&text, "|") + count_uses(&text, "async") > 0;
        let is_scalar =
            matches!(&patterns[..], [.., colon, ty] if colon == ":" && SCALARS.split(' ').any(|it| it == ty));
        let is_plain = is_result || is_scalar || matches!(source, Expr::Binary(_) | Expr::Range(_));
        let named = || text.iter().filter_map(|word| Some(&self.bound[self.find(word)?].source));
        let is_cell = |word: &String| {
            ["Cell", "Mutex", "RwLock"].iter().any(|it| word.ends_with(it)) || word.starts_with("Atomic")
        };
        let has_mut = text.iter().any(|word| word == "mut" || word.contains("_mut"));
        let source = Source {
            may_hold_mut: !is_plain && (has_mut || named().any(|it| it.may_hold_mut)),
            is_closure: matches!(source, Expr::Closure(_)),
            is_result,
            keeps_iterations: !is_plain && (text.iter().any(is_cell) || named().any(|it| it.keeps_iterations)),
            is_untyped: count_uses(&patterns, ":") + count_uses(&text, "<") == 0
                && text.len() <= 6
                && CONTAINERS.split(' ').any(|it| it == text[0]),
            ..Source::default()
        };
        let (first_borrowed, has_async) = ((!is_plain).then_some(self.borrowed.len()), count_uses(&text, "async") > 0);
        OpenSource { source, first_borrowed, changes_before: self.changes, has_async }
    }

    pub fn end_source(&self, open: OpenSource, has_steps: bool) -> Source {
        let OpenSource { source, first_borrowed, changes_before, has_async } = open;
        Source {
            borrows_from: first_borrowed.and_then(|first| self.borrowed.get(first..)).unwrap_or_default().to_vec(),
            may_hold_mut: source.may_hold_mut || first_borrowed.is_some() && self.changes > changes_before,
            has_steps,
            keeps_iterations: source.keeps_iterations || source.is_closure && has_steps && has_async,
            ..source
        }
    }

    pub fn begin_captures(&mut self) -> (usize, usize) {
        let outer = (self.first_uncaptured, self.first_inner_loop);
        self.end_captures((self.bound.len(), self.loops.len()));
        outer
    }

    pub fn end_captures(&mut self, outer: (usize, usize)) {
        (self.first_uncaptured, self.first_inner_loop) = outer;
    }

    /// Call this before visiting `code`, which ends in `last`, and [`Self::end_exit`] after.
    pub fn begin_exit(&mut self, last: Option<&Expr>, code: &impl ToTokens, is_in_plain_loop: bool) -> usize {
        let (outer, all) = (self.left.len(), self.loops.len());
        let labeled = |label: &syn::Lifetime| self.loops.iter().rposition(|it| it.label.as_ref() == Some(label));
        let (first, own_jumps) = match last {
            Some(Expr::Return(_)) => (Some(self.first_inner_loop), 0),
            Some(Expr::Break(syn::ExprBreak { label: Some(label), .. })) => (labeled(label), 1),
            Some(Expr::Break(_)) => (all.checked_sub(1).filter(|_| !is_in_plain_loop), 1),
            Some(Expr::Continue(syn::ExprContinue { label: Some(label), .. })) => (labeled(label).map(|it| it + 1), 1),
            _ => (None, 0),
        };
        let first = first.filter(|_| count(code, "break") + count(code, "continue") == own_jumps);
        self.left.extend(first.map(|first| first..all));
        outer
    }

    pub fn end_exit(&mut self, outer: usize) {
        self.left.truncate(outer);
    }

    /// Records a use, and returns whether the expression is a local or a field of one.
    pub fn record_use(&mut self, expression: &Expr, usage: Use, cfgs: &[TokenStream]) -> bool {
        let Some((path, expression)) = place(expression) else { return false };
        let Some(local) = self.find(&path[0]) else { return false };
        if usage > Use::Read || local < self.first_uncaptured {
            self.borrowed.push(local);
        }
        self.borrowed.extend(&self.bound[local].source.borrows_from);
        self.changes += usize::from(usage >= Use::MayChange && self.bound[local].is_mut);
        let goes_on = |&(index, _): &(usize, _)| !self.left.iter().any(|left| left.contains(&index));
        for (_, uses) in self.loops.iter_mut().enumerate().filter(goes_on).filter(|it| local < it.1.first_own) {
            let new = || Place { local, expression: expression.clone(), usage, cfgs: Vec::new() };
            let place = uses.places.entry(path.clone()).or_insert_with(new);
            place.usage = place.usage.max(usage);
            place.cfgs.push(quote!(all(#(#cfgs),*)));
        }
        true
    }

    /// For tokens that are not an expression, or that a macro may use in any way.
    pub fn record_opaque_uses(&mut self, text: &[String], cfgs: &[TokenStream]) {
        for word in text {
            if let Some(Local { name, .. }) =
                self.find(word).map(|local| &self.bound[local]).filter(|local| local.is_mut)
            {
                self.record_use(&syn::parse_quote!(#name), Use::MayChange, cfgs);
            }
        }
    }

    pub fn begin_loop(&mut self, label: Option<&syn::Label>, text: &TokenStream, body: &Block) {
        let (first_own, text, statements) = (self.bound.len(), text.clone(), body.stmts.clone());
        let label = label.map(|label| label.name.clone());
        self.loops.push(LoopUses { first_own, label, places: BTreeMap::new(), text, statements });
    }

    /// Returns the labels of the locals that the loop can change, and the statements that pass its locals to `locals`.
    pub fn end_loop(&mut self, locals: &Ident) -> (Vec<String>, TokenStream) {
        let mut uses = self.loops.pop().expect("a loop has begun");
        let mut places: Vec<(Vec<String>, Place)> = Vec::new();
        for (path, place) in std::mem::take(&mut uses.places) {
            match places.last_mut().filter(|(whole, _)| path.starts_with(whole)) {
                Some((_, whole)) => {
                    whole.usage = whole.usage.max(place.usage.min(Use::MayChange));
                    whole.cfgs.extend(place.cfgs);
                }
                None => places.push((path, place)),
            }
        }
        let keep = quote!(#locals.keep_iterations(););
        // A macro that is defined in the function can use its locals without that showing at the call.
        let (mut changed, mut probes) =
            (Vec::new(), if count(&self.function, "macro_rules") > 0 { keep.clone() } else { quote!() });
        for (path, Place { local: index, expression, usage, cfgs }) in places {
            let (local, is_part) = (&self.bound[index], path.len() > 1);
            let expression = if local.is_mut_reference && !is_part { quote!(*#expression) } else { expression };
            let is_changed = usage == Use::Change
                || usage == Use::MayChange && (local.is_mut || is_part && local.source.may_hold_mut);
            let is_assigned_first = words(&uses.text)
                .windows(3)
                .find(|three| three[0] == path[0])
                .is_some_and(|three| three[1] == "=" && three[2] != "=");
            let is_unreachable = || {
                !local.is_mut
                    || usage == Use::MayChange && self.may_be_borrowed(index, &uses)
                    || !local.has_value && is_assigned_first
                    || local.source.is_untyped && count(&uses.text, "into") > 0
            };
            let probe = match is_changed {
                true if !local.is_mut && !local.has_value && !is_part && is_assigned_first => continue,
                true if !is_part && self.is_set_in_each_iteration(&path[0], &uses) => continue,
                true => {
                    let place = changed.len();
                    changed.push(path);
                    match is_unreachable() {
                        true => quote!(#locals.mark_unreachable(#place);),
                        false => quote! {
                            ::kumiki::glue::Probe::of(&#expression).on_write(&mut #locals, #place, &mut #expression);
                        },
                    }
                }
                false if local.source.keeps_iterations => keep.clone(),
                // The compiler cannot yet tell the bounds of a closure's type.
                false if local.source.is_closure => continue,
                false if local.source.has_steps && !local.source.is_result => keep.clone(),
                false => quote!(::kumiki::glue::Probe::of(&#expression).on_read(&mut #locals);),
            };
            probes.extend(quote!(#[cfg(any(#(#cfgs),*))] #probe));
        }
        (changed.iter().map(|path| label(path, &changed, &uses.text)).collect(), probes)
    }

    /// Whether something else may borrow the local between the loop's iterations.
    fn may_be_borrowed(&self, index: usize, uses: &LoopUses) -> bool {
        let (function, name) = (words(&self.function), self.bound[index].name.to_string());
        let is_shared = index < self.first_uncaptured && count_uses(&function, &name) > count(&uses.text, &name) + 1;
        // A borrow lasts until its last use. A guard, by convention named with a leading `_`, lasts until its scope
        // ends.
        let is_in_use = |(borrower, local): (usize, &Local)| {
            let outermost = words(&self.loops.iter().find(|it| borrower < it.first_own).unwrap_or(uses).text);
            let start = function.windows(outermost.len()).position(|text| text == outermost).unwrap_or(0);
            let name = local.name.to_string();
            name.starts_with('_') || count_uses(&function[start..], &name) > 0
        };
        is_shared || self.bound.iter().enumerate().filter(|it| it.1.source.borrows_from.contains(&index)).any(is_in_use)
    }

    /// Whether each iteration assigns the local before using it, and nothing else uses it. It may then be moved-from
    /// between iterations.
    fn is_set_in_each_iteration(&self, name: &str, uses: &LoopUses) -> bool {
        let first = uses.statements.iter().find(|statement| count(statement, name) > 0);
        let Some(Stmt::Expr(Expr::Assign(assign), _)) = first else { return false };
        let in_body: usize = uses.statements.iter().map(|statement| count(statement, name)).sum();
        words(&assign.left) == [name]
            && count(&assign.right, name) == 0
            && count(&self.function, name) <= in_body + 1
            && count(&uses.text, name) == in_body
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.bound.iter().rposition(|local| local.name == name)
    }
}

/// The path, and a hash of the loop's text that stays the same when its changed locals are renamed.
fn label(path: &[String], changed: &[Vec<String>], text: &TokenStream) -> String {
    let mut text = words(text);
    for word in text.iter_mut().filter(|word| changed.iter().any(|other| other[0] == **word)) {
        *word = if *word == path[0] { "#" } else { "_" }.to_owned();
    }
    text.extend_from_slice(&path[1..]);
    format!("{} {:x}", path.join("."), shape(&text) >> 8)
}

/// The names in a path of fields, and the expression without its attributes.
fn place(expression: &Expr) -> Option<(Vec<String>, TokenStream)> {
    match expression {
        Expr::Path(path) => path.path.get_ident().map(|name| (vec![name.to_string()], quote!(#name))),
        Expr::Field(syn::ExprField { base, member, .. }) => {
            let (mut path, base) = place(base)?;
            path.extend(words(member));
            Some((path, quote!(#base.#member)))
        }
        _ => None,
    }
}

/// What a pattern binds, and whether each is `mut`. A name with a capital is a variant or a constant.
pub fn names(pattern: &Pat) -> Vec<(Ident, bool)> {
    struct Names(Vec<(Ident, bool)>);
    impl VisitMut for Names {
        fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
            if !name.ident.to_string().starts_with(char::is_uppercase) {
                self.0.push((name.ident.clone(), name.mutability.is_some() && name.by_ref.is_none()));
            }
            syn::visit_mut::visit_pat_ident_mut(self, name);
        }

        fn visit_expr_mut(&mut self, _: &mut Expr) {}
    }
    let mut names = Names(Vec::new());
    names.visit_pat_mut(&mut pattern.clone());
    names.0
}
