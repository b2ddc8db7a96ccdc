//! What make and Ninja had read from their Makefiles and manifests.

use super::{ProcessId, StrId};
pub use buildprof_proto::{Duty, Input, InputKind, Rule};

/// One tool's rules, from when it read them until it ended or read them again. They are those of
/// the commands that it ran, and all beneath those.
#[derive(Clone, Debug, Default)]
pub struct Rulebook {
    pub process: ProcessId,
    /// What names are relative to.
    pub folder: StrId,
    /// It runs one command at a time, whatever its slots.
    pub is_serial: bool,
    /// The count of slots that its Makefiles set, if they did.
    pub own_slots: Option<i32>,
    /// Rules refer to these by index.
    pub names: Vec<StrId>,
    pub rules: Vec<Rule>,
    /// One for each child, in no order.
    pub duties: Vec<Duty>,
}

impl Rulebook {
    pub fn name(&self, index: u32) -> StrId {
        self.names[index as usize]
    }

    pub fn rule(&self, index: u32) -> &Rule {
        &self.rules[index as usize]
    }

    /// The first of a rule's targets.
    pub fn target(&self, rule: u32) -> StrId {
        self.rule(rule).targets.first().map_or(StrId::EMPTY, |&name| self.name(name))
    }
}

/// The dependencies that another tool's trace gives.
#[derive(Clone, Debug, Default)]
pub struct Stated {
    /// Each from the earlier job to the later.
    pub edges: Vec<(ProcessId, ProcessId)>,
    /// If not, they are only those of the critical path.
    pub is_whole: bool,
}
