//! The open build beside another.

use super::View;
use crate::diff::Diff;

impl View {
    /// The other build counts as the earlier one, unless they are swapped.
    pub(super) fn comparison(&self, is_swapped: bool) -> Option<Diff> {
        let (open, other) = (&self.analysis, self.baseline.as_ref()?);
        Some(if is_swapped { Diff::new(open, other) } else { Diff::new(other, open) })
    }
}
