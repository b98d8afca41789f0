//! A plugin's importers, generators and jobs, in a form that other threads can run.
#![expect(unsafe_code, reason = "calls into the plugin")]

use std::any::Any;
use std::sync::Arc;

use kumiki::abi::extensions::ExtensionCode;
use kumiki::abi::manifest::{ExtensionInfo, ExtensionKind};
use kumiki::abi::{Slice, Status};
use kumiki_base::activity::{self, Label};
use kumiki_base::{Failure, Result, diagnostic};

/// It keeps its library open, so a run can outlast a reload.
pub struct Extension {
    pub info: ExtensionInfo,
    code: ExtensionCode,
    label: Label,
    _library: Arc<dyn Any + Send + Sync>,
}

impl Extension {
    pub(super) fn new(
        plugin: &str,
        info: ExtensionInfo,
        code: ExtensionCode,
        library: Arc<dyn Any + Send + Sync>,
    ) -> Self {
        let role = match info.kind {
            ExtensionKind::Importer => "the importer ",
            ExtensionKind::Generator => "the generator ",
            ExtensionKind::Job => "the job ",
        };
        Self { label: Label::new(plugin, role, &info.name), info, code, _library: library }
    }

    pub fn plugin(&self) -> &'static str {
        &self.label.call_site().plugin
    }

    /// Such as "the job `game.search`".
    pub fn description(&self) -> &'static str {
        &self.label.call_site().what
    }

    /// Call it on a thread of [`kumiki_base::background`].
    ///
    /// # Safety
    /// `run` is what the capability for this kind of extension takes its pointer to be.
    pub unsafe fn run<Run>(&self, run: &Run, arguments: &[u8]) -> Result<()> {
        // SAFETY: the library is open, and the caller vouches for `run`.
        let call = || unsafe { (self.code)(std::ptr::from_ref(run).cast(), Slice::new(arguments)) };
        let status = activity::during(self.label, call);
        Failure::check(status).map_err(|failure| match (status, failure.location.is_empty()) {
            (Status::PANICKED, _) => diagnostic!("{} panicked {failure}", self.description()),
            (_, true) => diagnostic!("{} failed: {}", self.description(), failure.message),
            (_, false) => diagnostic!("{} failed {failure}", self.description()),
        })
    }
}
