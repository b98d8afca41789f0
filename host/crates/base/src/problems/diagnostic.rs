//! The engine's error type: what went wrong, where, and how to fix it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// An error or a warning for a person to read. It prints as `context: file:line:column: message; help`.
///
/// Any [`std::error::Error`] converts into one. Code that must tell causes apart uses an enum, never this text.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Parts {
    /// What was being done when the error in `file` was found.
    context: String,
    file: Option<PathBuf>,
    line: Option<usize>,
    column: Option<usize>,
    message: String,
    help: String,
}

/// Creates a [`Diagnostic`] from `format!` arguments.
#[macro_export]
macro_rules! diagnostic {
    ($($format:tt)*) => { $crate::Diagnostic::new(format_args!($($format)*)) };
}

impl Diagnostic {
    #[cold]
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Parts { message: message.to_string(), ..Parts::default() }))
    }

    /// Adds advice on how to fix it. An empty `help` adds nothing.
    pub fn help(mut self, help: impl Display) -> Self {
        let help = help.to_string();
        let separator = if self.0.help.is_empty() || help.is_empty() { "" } else { "; " };
        self.0.help.extend([separator, &help]);
        self
    }

    /// Says what was being done, as in "cannot load the save".
    pub fn context(mut self, context: impl Display) -> Self {
        let text = if self.0.file.is_some() { &mut self.0.context } else { &mut self.0.message };
        *text = format!("{context}: {text}");
        self
    }

    /// Names the file. If the error is already in another one, such as an included file, both are shown.
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        match &self.0.file {
            None => self.0.file = Some(file.as_ref().to_owned()),
            Some(known) if known == file.as_ref() => {}
            Some(_) => return self.context(file.as_ref().display()),
        }
        self
    }

    /// Names the file and the line, which counts from 1.
    pub fn at(self, file: impl AsRef<Path>, line: usize) -> Self {
        if self.0.file.is_some() {
            return self.context(format_args!("{}:{line}", file.as_ref().display()));
        }
        let mut located = self.in_file(file);
        located.0.line = Some(line);
        located
    }

    /// Adds the column to [`Self::at`].
    pub fn column(mut self, column: usize) -> Self {
        self.0.column = Some(column);
        self
    }

    /// Joins several errors into one, with a line for each.
    pub fn join(all: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(all) {
            Ok([only]) => only,
            Err(all) => Self::new(all.iter().map(Self::to_string).collect::<Vec<_>>().join("\n")),
        }
    }
}

impl Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { context, file, line, column, message, help } = &*self.0;
        out.write_str(context)?;
        if let Some(file) = file {
            write!(out, "{}:", file.display())?;
            line.iter().chain(column).try_for_each(|number| write!(out, "{number}:"))?;
            out.write_str(" ")?;
        }
        write!(out, "{message}{}{help}", if help.is_empty() { "" } else { "; " })
    }
}

impl<E: std::error::Error> From<E> for Diagnostic {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Adds context to an `Err`, or turns `None` into an error. With `format_args!`, success costs no formatting.
pub trait Context<T> {
    fn context(self, context: impl Display) -> Result<T>;
}

impl<T, E: Into<Diagnostic>> Context<T> for Result<T, E> {
    fn context(self, context: impl Display) -> Result<T> {
        self.map_err(|error| error.into().context(context))
    }
}

impl<T> Context<T> for Option<T> {
    fn context(self, message: impl Display) -> Result<T> {
        self.ok_or_else(|| Diagnostic::new(message))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn parts_print_in_the_order_they_were_wrapped() {
        let error = diagnostic!("no layer `{}`", "hud").help("").help("add it").context("`parent`").at("a.toml", 3);
        assert_eq!(error.to_string(), "a.toml:3: `parent`: no layer `hud`; add it");
        assert_eq!(error.clone().in_file("a.toml"), error);
        let wrapped = error.in_file("b.toml").context("cannot load").help("or remove it");
        assert_eq!(
            wrapped.to_string(),
            "cannot load: b.toml: a.toml:3: `parent`: no layer `hud`; add it; or remove it"
        );
    }
}
