//! What differs from an earlier build of the same project. `diff` works it out.

use crate::analysis::JobId;
use crate::model::{FileTime, Stamp, StrId, Warning};
use foldhash::{HashMap, HashSet};

#[derive(Default)]
pub struct Earlier {
    /// The jobs of this build that it ran too.
    pub(crate) ran: HashSet<JobId>,
    /// The arguments that each job gained, and those that it lost.
    pub(crate) commands: HashMap<JobId, [Vec<String>; 2]>,
    /// Those that were set, unset or changed. There is no list if they cannot be compared.
    pub(crate) variables: Option<Vec<String>>,
    /// As that build found them, by this build's ids. A digest is kept only under the same key.
    pub(crate) stamps: HashMap<StrId, Stamp>,
    /// When it began and ended.
    pub(crate) span: Option<(FileTime, FileTime)>,
    pub(crate) warnings: Vec<Warning>,
}

impl Earlier {
    pub fn ran(&self, job: JobId) -> bool {
        self.ran.contains(&job)
    }
}
