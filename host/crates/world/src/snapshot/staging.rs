//! Decoding the values of a snapshot, which may have been written by other builds.

use std::collections::BTreeMap;
use std::rc::Rc;

use kumiki::value::{Reader, Writer};
use kumiki_base::{Context, Result, diagnostic};

use super::{ColumnSnapshot, INCONSISTENT};
use crate::values::{NoNames, SetAside};
use crate::{MigrationReport, Migrator, Owner, Staged, TypeKey, World};

/// The values of a column, and the rows that have parts which did not fit.
pub(super) type StagedColumn = (Vec<Staged>, Vec<(usize, SetAside)>);

/// Migration reports, keyed by the type's current name and its previous name.
pub type MigrationReports = BTreeMap<(String, String), MigrationReport>;

impl World {
    /// Values that were written for the type as it is now need no migration.
    pub(super) fn stage_column(
        &mut self,
        ty: TypeKey,
        column: &ColumnSnapshot,
        len: usize,
        reports: &mut MigrationReports,
    ) -> Result<StagedColumn> {
        let (definition, mut values, mut ends) =
            (Rc::clone(self.types[ty].definition()), &column.values.0[..], &column.ends[..]);
        let (mut unpacked, mut unpacked_ends) = (Vec::new(), Vec::new());
        if let Some((shape, assets)) = &column.packed {
            if definition.packing().is_some_and(|packing| packing.shape == *shape) {
                return Ok((self.stage_packed(ty, values, len, &assets.all).context(INCONSISTENT)?, Vec::new()));
            }
            shape.size().filter(|size| size.checked_mul(len) == Some(values.len())).context(INCONSISTENT)?;
            for _ in 0..len {
                let mut out = Writer::appending_to(unpacked);
                shape.encode(&mut values, &assets.all, &mut out).context(INCONSISTENT)?;
                unpacked = out.into_bytes();
                unpacked_ends.push(unpacked.len());
            }
            (values, ends) = (&unpacked, &unpacked_ends);
        }
        let (mut staged, mut set_aside) = (Vec::with_capacity(len), Vec::new());
        let mut encodings = [0]
            .iter()
            .chain(ends)
            .zip(ends)
            .map(|(&start, &end)| values.get(start..end).unwrap_or_default())
            .peekable();
        while let Some(encoded) = encodings.peek().filter(|_| column.schema == Some(definition.schema_hash())) {
            match self.stage_counting(ty, encoded) {
                Ok((value, 0)) => staged.push(value),
                // What serde accepts can change even if the schema does not. The migration reports that, or a panic.
                other => {
                    other.into_iter().for_each(|(value, _)| self.discard(value));
                    break;
                }
            }
            encodings.next();
        }
        if staged.len() < len {
            let migrated = self.stage_all(ty, &column.name, encodings, reports);
            for (value, parts) in migrated.inspect_err(|_| staged.drain(..).for_each(|value| self.discard(value)))? {
                set_aside.extend(parts.map(|parts| (staged.len(), parts)));
                staged.push(value);
            }
        }
        Ok((staged, set_aside))
    }

    /// Migrates stored values to their current type and stages them, each with the parts that did not fit.
    pub fn stage_all<'f>(
        &mut self,
        ty: TypeKey,
        saved_name: &str,
        encodings: impl Iterator<Item = &'f [u8]>,
        reports: &mut MigrationReports,
    ) -> Result<Vec<(Staged, Option<SetAside>)>> {
        let (definition, name) = (Rc::clone(self.types[ty].definition()), self.types[ty].name.clone());
        let report = reports.entry((name.clone(), saved_name.to_owned())).or_default();
        let schema = self.with_later_names(ty, &definition.schema);
        let mut migrator = Migrator::new(&schema, &NoNames);
        migrator.report = std::mem::take(report);
        let mut data = Vec::new();
        for encoded in encodings {
            let mut encoded = encoded.to_vec();
            if definition.owner != Owner::Absent {
                migrator.convert(&mut encoded);
            }
            match self.stage_counting(ty, &encoded) {
                Ok((staged, lost)) => {
                    let parts = migrator.left_out(lost, || Some(Reader::new(&self.encode_staged(&staged)?).read_new()));
                    data.push((staged, parts));
                }
                Err(failure) => {
                    data.into_iter().for_each(|(staged, _)| self.discard(staged));
                    return Err(diagnostic!("`{name}` panicked while migrating its data {failure}"));
                }
            }
        }
        migrator.report.values += data.len();
        *report = migrator.report;
        Ok(data)
    }
}
