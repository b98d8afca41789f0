//! Dependencies between plugins.

use std::fmt;

use kumiki_base::{Result, diagnostic};
use semver::{Version, VersionReq};

#[derive(Clone)]
pub struct Need {
    plugin: String,
    /// `None` accepts any version, including a pre-release.
    versions: Option<VersionReq>,
}

impl Need {
    /// Reads `name` or `name requirement`.
    pub fn parse(text: &str) -> Result<Self> {
        let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)).unwrap_or(text.len());
        let (plugin, requirement) = (text[..end].replace('-', "_"), text[end..].trim());
        match (!requirement.is_empty()).then(|| VersionReq::parse(requirement)).transpose() {
            Ok(versions) if !plugin.is_empty() => Ok(Self { plugin, versions }),
            _ => Err(diagnostic!("it needs {text:?}, which is not a plugin's name with perhaps a version")
                .help("write \"shop\" or \"shop 1.2\"")),
        }
    }

    pub fn name(&self) -> &str {
        &self.plugin
    }

    pub fn accepts(&self, version: &Version) -> bool {
        self.versions.as_ref().is_none_or(|versions| versions.matches(version))
    }

    /// Describes what is missing, or returns `None` if the dependency is met.
    pub(super) fn unmet(&self, present: Option<&Version>) -> Option<String> {
        let Self { plugin, versions } = self;
        match (versions, present) {
            (None, None) => Some(format!("plugin `{plugin}`; add its library")),
            (Some(versions), None) => Some(format!("plugin `{plugin}` at version {versions}; add its library")),
            (Some(versions), Some(present)) if !versions.matches(present) => Some(format!(
                "plugin `{plugin}` at version {versions}, and the one here is {present}; update one of the two"
            )),
            _ => None,
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.plugin)?;
        self.versions.iter().try_for_each(|versions| write!(formatter, " {versions}"))
    }
}
