//! Problems: the errors and warnings that are logged and collected while the game keeps running.

mod code;
mod diagnostic;
mod failure;
mod logged;
mod panics;
mod suggestion;
mod suppress;

pub use code::Code;
pub use diagnostic::{Context, Diagnostic, Result};
pub use failure::{Failure, mark_engine_thread};
use foldhash::HashMap;
pub use logged::note_logged_error;
pub use panics::catch_silently;
pub use suggestion::{did_you_mean, nearest};
pub use suppress::{is_suppressed, suppress_repeats};

/// Past this many, problems are still logged but no longer kept.
const KEPT_LIMIT: usize = 10_000;
/// Plugins can log a different text in every frame, which must not crowd out other problems.
const LOGGED_LIMIT: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub code: Code,
    pub diagnostic: Diagnostic,
    /// How many times it has occurred.
    pub count: u64,
    /// A script has asked for it, so it does not fail the run.
    pub is_expected: bool,
}

#[derive(Default)]
pub struct Problems {
    kept: Vec<Problem>,
    by_cause: HashMap<(Code, String), usize>,
}

impl Problems {
    pub fn report(&mut self, code: Code, diagnostic: Diagnostic) {
        if is_suppressed() && self.kept.iter().any(|known| known.code == code && known.diagnostic == diagnostic) {
            return;
        }
        log(code, &diagnostic);
        self.keep(code, diagnostic, 1);
    }

    /// Records a problem that has been shown some other way.
    pub fn keep(&mut self, code: Code, diagnostic: Diagnostic, count: u64) {
        if self.kept.len() < KEPT_LIMIT {
            self.kept.push(Problem { code, diagnostic, count, is_expected: false });
        }
    }

    /// Reports the first occurrence of `cause`. Repeats are counted, and logged at each power of ten from 1000 on.
    pub fn report_once(&mut self, code: Code, cause: String, diagnostic: impl FnOnce() -> Diagnostic) {
        let cause = (code, cause);
        if let Some(&index) = self.by_cause.get(&cause) {
            if is_suppressed() {
                return;
            }
            let problem = &mut self.kept[index];
            problem.count += 1;
            if problem.count >= 1000 && problem.count == 10_u64.pow(problem.count.ilog10()) {
                tracing::info!("{} has now happened {} times: {}", code.name(), problem.count, cause.1);
            }
            return;
        }
        if self.kept.len() < KEPT_LIMIT {
            self.by_cause.insert(cause, self.kept.len());
        }
        let diagnostic = diagnostic();
        log(code, &diagnostic);
        self.keep(code, diagnostic, 1);
    }

    /// Like [`Self::report_once`], with the message itself as the cause.
    pub fn report_distinct(&mut self, code: Code, diagnostic: &Diagnostic) {
        self.report_once(code, diagnostic.to_string(), || diagnostic.clone());
    }

    /// Lists the errors that plugins have logged since the last call. They are in the log already.
    pub fn collect_logged_errors(&mut self) {
        for message in logged::take() {
            let diagnostic = Diagnostic::new(message);
            let mut known = self.kept.iter_mut().filter(|it| it.code == Code::PluginError).zip(1..);
            match known.find(|(it, number)| it.diagnostic == diagnostic || *number == LOGGED_LIMIT) {
                Some((problem, _)) => problem.count += 1,
                None => self.keep(Code::PluginError, diagnostic, 1),
            }
        }
    }

    /// Marks the problems so far that have this code and mention `text`. Returns whether there are any.
    pub fn expect(&mut self, code: Code, text: &str) -> bool {
        let matching = self.kept.iter_mut().filter(|it| it.code == code && it.diagnostic.to_string().contains(text));
        matching.map(|problem| problem.is_expected = true).count() > 0
    }

    pub fn unexpected_errors(&self) -> impl Iterator<Item = &Problem> {
        self.kept.iter().filter(|problem| !problem.code.is_warning() && !problem.is_expected)
    }

    pub fn all(&self) -> &[Problem] {
        &self.kept
    }

    /// Logs the total count of each cause that occurred more than once.
    pub fn log_totals(&self) {
        let mut causes: Vec<_> = self.by_cause.iter().filter(|&(_, &index)| self.kept[index].count > 1).collect();
        causes.sort_by_key(|&(_, index)| index);
        for ((code, cause), &index) in causes {
            tracing::info!("{} happened {} times in all: {cause}", code.name(), self.kept[index].count);
        }
    }
}

fn log(code: Code, diagnostic: &Diagnostic) {
    if code.is_warning() {
        tracing::warn!("warning[{}]: {diagnostic}", code.name());
    } else {
        tracing::error!("error[{}]: {diagnostic}", code.name());
    }
}
