//! The one line that each load, reload and unload prints, and the report of what was set aside.

use std::time::Duration;

use kumiki_base::Instant;
use kumiki_base::{Code, Problems, diagnostic};
use kumiki_world::values::Change;
use kumiki_world::{MigrationReport, MigrationReports};

use crate::Simulation;

/// Details of the load or reload that installed a plugin's current build.
#[derive(Clone)]
pub struct Reload {
    pub at: Instant,
    pub frame: u64,
    /// Measured from when the change was first noticed.
    pub took: Duration,
    /// What the migration did, one line for each type that changed.
    pub migrated: Vec<String>,
}

/// Migration reports, keyed by the type that has the data now.
#[derive(Default)]
pub struct Migrations(MigrationReports);

impl From<MigrationReports> for Migrations {
    fn from(reports: MigrationReports) -> Self {
        Self(reports)
    }
}

impl Migrations {
    pub fn add(&mut self, from: &str, to: &str, report: MigrationReport) {
        if report.values > 0 {
            self.0.insert((to.to_owned(), from.to_owned()), report);
        }
    }

    /// Warns about values that did not fit, and about removed fields for which `should_report` returns true. `should_report` gets
    /// the type's name, its report, and whether a remaining field has a similar name.
    pub fn report_set_aside(
        &self,
        problems: &mut Problems,
        should_report: impl Fn(&str, &MigrationReport, bool) -> bool,
    ) {
        for ((ty, _), report) in &self.0 {
            let unfit = report.losses.iter().map(|(field, (count, why))| (field, *count, why.clone()));
            let gone = report.changes.iter().filter_map(|((field, change), &count)| match change {
                Change::Dropped { hint, is_near_miss } if should_report(ty, report, *is_near_miss) => {
                    Some((field, count, diagnostic!("there is no such field").help(hint)))
                }
                _ => None,
            });
            for (field, count, why) in unfit.chain(gone) {
                let (field, values) = ([ty.as_str(), field].join("."), count_of_values(count));
                let field = field.trim_end_matches('.');
                problems.report_distinct(
                    Code::MigrationLoss,
                    &why.context(format_args!("`{field}`: {values} set aside until a build fits")),
                );
            }
        }
    }

    fn of(&self, plugin: &str) -> impl Iterator<Item = (&(String, String), &MigrationReport)> {
        self.0.iter().filter(move |((ty, _), _)| ty.split('.').next() == Some(plugin))
    }

    fn summary(&self, plugin: &str, is_first_build: bool) -> Vec<String> {
        let changed = self.of(plugin).filter_map(|((to, from), report)| {
            let renamed = (from != to).then(|| format!("was {from}"));
            // Fields that a scene omits, or numbers that need converting, are not worth reporting on the first load.
            let changes = report.changes.keys().filter_map(|(field, change)| match change {
                Change::Added if !is_first_build => Some(format!("added {field}")),
                Change::Converted if !is_first_build => Some(format!("converted {field}")),
                Change::Renamed { from } => Some(format!("renamed {from} to {field}")),
                Change::Dropped { .. } => Some(format!("set aside {field}")),
                _ => None,
            });
            let losses = report.losses.keys().map(|field| format!("set aside {field}"));
            let all: Vec<String> = renamed.into_iter().chain(changes).chain(losses).collect();
            (!all.is_empty()).then(|| format!("{to} ({}): {}", report.values, all.join(", ")))
        });
        match (changed.collect::<Vec<_>>(), self.value_count(plugin)) {
            (changed, _) if !changed.is_empty() => changed,
            (_, 0) => Vec::new(),
            (_, count) => vec![format!("{count} migrated unchanged")],
        }
    }

    fn value_count(&self, plugin: &str) -> usize {
        self.of(plugin).map(|(_, report)| report.values).sum()
    }
}

fn count_of_values(count: usize) -> String {
    if count == 1 { "1 value".to_owned() } else { format!("{count} values") }
}

impl Simulation {
    pub(crate) fn report_reload(
        &mut self,
        loaded: &[&String],
        unloaded: &[&String],
        migrations: Migrations,
        noticed: Instant,
    ) {
        for name in unloaded {
            match migrations.value_count(name) {
                0 => tracing::info!("{name}: unloaded"),
                count => tracing::info!("{name}: unloaded; its data is kept ({count})"),
            }
        }
        for name in loaded {
            let id = self.registry.plugin_id(name, self.options.seed);
            let build = self.registry[id].build;
            let verb = if build == 1 { "loaded" } else { "reloaded" };
            let (took, migrated) = (noticed.elapsed(), migrations.summary(name, build == 1));
            let summary: String = migrated.iter().flat_map(|line| ["; ", line]).collect();
            tracing::info!("{name}: build {build} {verb} in {} ms{summary}", took.as_millis());
            self.registry[id].last_reload =
                Some(Reload { at: Instant::now(), frame: self.clock.frame, took, migrated });
        }
        // Stored data is checked when its type is loaded. In a later build, a missing field that resembles no other was
        // most likely removed on purpose, and the log line above is enough.
        let is_first =
            |ty: &str| self.registry.plugins.iter().any(|it| it.build == 1 && ty.split('.').next() == Some(&it.name));
        migrations.report_set_aside(&mut self.problems, |ty, report, is_near_miss| {
            report.was_absent && (is_first(ty) || is_near_miss)
        });
    }
}
