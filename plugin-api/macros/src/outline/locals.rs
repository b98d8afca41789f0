//! Which locals a loop carries from one round to the next, as far as the text tells.
//!
//! What is generated must compile wherever the original does, so it borrows no more than the loop itself could.
//! Where that is in doubt, the loop keeps its rounds, which is always right.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, FnArg, Pat, Stmt};

use super::tokens::{count, words};

/// In rising order of what it may do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Read,
    Borrow,
    MayChange,
    Change,
}

impl Use {
    /// Goes by what the standard library and glam mean by the name.
    pub fn of_method(name: &str) -> Self {
        const READS: &str = "len is_empty clone contains contains_key is_some is_none to_string to_owned to_vec abs \
                             min max clamp length distance normalize normalize_or_zero lerp";
        const BORROWS: &str = "iter get first last keys values as_str as_ref as_slice chars";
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
    has_value: bool,
    source: Source,
}

/// What a local was made from.
#[derive(Clone, Default)]
pub struct Source {
    /// The locals that it may borrow from.
    pub lenders: Vec<usize>,
    pub may_hold_mut: bool,
    pub is_closure: bool,
    /// It has a closure or an `async` block that uses `co`.
    pub has_steps: bool,
    /// It ends in `?` or `.await`, so it is what steps gave, however their closures are written.
    pub is_result: bool,
}

/// A local, or a field of one at any depth.
struct Place {
    local: usize,
    expression: TokenStream,
    how: Use,
    /// The `cfg` conditions of each use.
    cfgs: Vec<TokenStream>,
}

struct LoopUses {
    /// The locals before this one are from outside it.
    first_own: usize,
    places: BTreeMap<Vec<String>, Place>,
    /// Its condition and body.
    text: TokenStream,
    statements: Vec<Stmt>,
}

pub struct Locals {
    function: TokenStream,
    /// Those in scope, the innermost last.
    bound: Vec<Local>,
    loops: Vec<LoopUses>,
    /// The locals before this one are from outside the innermost closure or `async` block.
    first_uncaptured: usize,
    /// Each local that has been used in a way that may borrow it.
    lent: Vec<usize>,
}

impl Locals {
    pub fn new(function: &Block) -> Self {
        Self {
            function: function.to_token_stream(),
            bound: Vec::new(),
            loops: Vec::new(),
            first_uncaptured: 0,
            lent: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.bound.len()
    }

    pub fn forget_from(&mut self, count: usize) {
        self.bound.truncate(count);
        self.lent.retain(|&local| local < count);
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
        match parameter {
            FnArg::Typed(typed) => self.bind(&typed.pat, Some(&source)),
            FnArg::Receiver(receiver) => {
                let (name, is_mut) = (receiver.self_token.into(), words(receiver)[0] == "mut");
                self.bound.push(Local { name, is_mut, has_value: true, source });
            }
        }
    }

    pub fn bind(&mut self, pattern: &Pat, source: Option<&Source>) {
        let has_ref_mut = count(pattern, "ref") * count(pattern, "mut") > 0;
        for (name, is_mut) in names(pattern) {
            let (has_value, mut source) = (source.is_some(), source.cloned().unwrap_or_default());
            source.may_hold_mut |= has_ref_mut;
            self.bound.push(Local { name, is_mut, has_value, source });
        }
    }

    /// With [`Self::end_source`], it goes around the visit of what a pattern is matched against.
    pub fn begin_source(&self, source: &Expr) -> (usize, bool) {
        let is_result =
            matches!(source, Expr::Try(_) | Expr::Await(_)) && count(source, "|") + count(source, "async") > 0;
        let is_mut = |word: &String| {
            word == "mut"
                || word.contains("_mut")
                || self.find(word).is_some_and(|it| self.bound[it].source.may_hold_mut)
        };
        (if is_result { usize::MAX } else { self.lent.len() }, !is_result && words(source).iter().any(is_mut))
    }

    pub fn end_source(&self, (start, may_hold_mut): (usize, bool)) -> Source {
        Source {
            lenders: self.lent.get(start..).unwrap_or_default().to_vec(),
            may_hold_mut,
            is_result: start == usize::MAX,
            ..Source::default()
        }
    }

    pub fn begin_captures(&mut self) -> usize {
        std::mem::replace(&mut self.first_uncaptured, self.bound.len())
    }

    pub fn end_captures(&mut self, outer: usize) {
        self.first_uncaptured = outer;
    }

    /// Notes a use, and says whether the expression is a local or a field of one.
    pub fn note(&mut self, expression: &Expr, how: Use, cfgs: &[TokenStream]) -> bool {
        let Some((path, expression)) = place(expression) else { return false };
        let Some(local) = self.find(&path[0]) else { return false };
        if how > Use::Read || local < self.first_uncaptured {
            self.lent.push(local);
        }
        self.lent.extend(&self.bound[local].source.lenders);
        for uses in self.loops.iter_mut().filter(|uses| local < uses.first_own) {
            let new = || Place { local, expression: expression.clone(), how, cfgs: Vec::new() };
            let place = uses.places.entry(path.clone()).or_insert_with(new);
            place.how = place.how.max(how);
            place.cfgs.push(quote!(all(#(#cfgs),*)));
        }
        true
    }

    pub fn note_macro(&mut self, path: &syn::Path, text: &[String], cfgs: &[TokenStream]) {
        const FUNCTION_LIKE: &str =
            "vec format info warn error println eprintln panic assert assert_eq assert_ne matches";
        let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let is_function_like = FUNCTION_LIKE.split(' ').any(|known| known == name) && !text.contains(&";".to_owned());
        for word in text.iter().filter(|_| !is_function_like) {
            if let Some(Local { name, .. }) =
                self.find(word).map(|local| &self.bound[local]).filter(|local| local.is_mut)
            {
                self.note(&syn::parse_quote!(#name), Use::MayChange, cfgs);
            }
        }
    }

    pub fn begin_loop(&mut self, text: &TokenStream, body: &Block) {
        let (first_own, text, statements) = (self.bound.len(), text.clone(), body.stmts.clone());
        self.loops.push(LoopUses { first_own, places: BTreeMap::new(), text, statements });
    }

    /// The names of what the loop can change, and the statements that show its locals to `locals`.
    pub fn end_loop(&mut self, locals: &Ident) -> (Vec<String>, TokenStream) {
        let mut uses = self.loops.pop().expect("a loop has begun");
        let mut places: Vec<(Vec<String>, Place)> = Vec::new();
        for (path, place) in std::mem::take(&mut uses.places) {
            match places.last_mut().filter(|(whole, _)| path.starts_with(whole)) {
                Some((_, whole)) => {
                    whole.how = whole.how.max(place.how);
                    whole.cfgs.extend(place.cfgs);
                }
                None => places.push((path, place)),
            }
        }
        let keep = quote!(#locals.keep_rounds(););
        // A macro that the function defines can name its locals unseen.
        let (mut changed, mut probes) =
            (Vec::new(), if count(&self.function, "macro_rules") > 0 { keep.clone() } else { quote!() });
        for (path, Place { local: index, expression, how, cfgs }) in places {
            let (local, is_part) = (&self.bound[index], path.len() > 1);
            let is_captured = index < self.first_uncaptured;
            let is_lent = is_captured || self.bound.iter().any(|other| other.source.lenders.contains(&index));
            let is_changed =
                how == Use::Change || how == Use::MayChange && (local.is_mut || is_part && local.source.may_hold_mut);
            let is_assigned_first = words(&uses.text)
                .windows(3)
                .find(|three| three[0] == path[0])
                .is_some_and(|three| three[1] == "=" && three[2] != "=");
            let probe = match is_changed {
                true if !local.is_mut && !local.has_value && !is_part && is_assigned_first => continue,
                true if !is_part && self.is_set_in_each_round(&path[0], &uses) => continue,
                true if !local.is_mut || how == Use::MayChange && is_lent || !local.has_value && is_assigned_first => {
                    keep.clone()
                }
                true => {
                    let place = changed.len();
                    changed.push(path.join("."));
                    quote!(::kumiki::glue::Probe::of(&#expression).is_changed(&mut #locals, #place, &mut #expression);)
                }
                // The compiler cannot yet tell the bounds of a closure's type.
                false if local.source.is_closure => continue,
                false if local.source.has_steps && !local.source.is_result => keep.clone(),
                false => quote!(::kumiki::glue::Probe::of(&#expression).is_read(&mut #locals);),
            };
            probes.extend(quote!(#[cfg(any(#(#cfgs),*))] #probe));
        }
        (changed, probes)
    }

    /// Whether each round sets the local before it uses it, and nothing else uses it. It may then have been moved.
    fn is_set_in_each_round(&self, name: &str, uses: &LoopUses) -> bool {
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
