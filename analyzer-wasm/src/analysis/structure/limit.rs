//! Where a driver gets its slots: from the driver above it, its flags, its environment or its cores.

use super::pools::{Pool, UNLIMITED, is_script};
use super::{Duties, Identities, JobId, JobKind, Jobs};
use crate::model::{Build, FileFlags, FileOp, ProcessId, SlotSettings};
use crate::tools::{Joins, NO_LIMIT, Role, Slots, jobs_given, sets_make_flags};
use foldhash::{HashMap, HashSet};
use std::cell::OnceCell;

pub(super) enum Limit {
    Shared,
    Own(Pool),
}

pub(super) struct Limits<'a> {
    build: &'a Build,
    jobs: &'a Jobs,
    identities: &'a Identities,
    duties: &'a Duties,
    /// The counts that Makefiles set.
    own_slots: HashMap<ProcessId, i32>,
    opened_named_pipe: OnceCell<HashSet<ProcessId>>,
}

impl<'a> Limits<'a> {
    pub fn new(
        build: &'a Build,
        jobs: &'a Jobs,
        identities: &'a Identities,
        duties: &'a Duties,
    ) -> Self {
        let own_slots = build.rulebooks.iter().filter_map(|it| Some((it.process, it.own_slots?)));
        Self {
            build,
            jobs,
            identities,
            duties,
            own_slots: own_slots.collect(),
            opened_named_pipe: OnceCell::new(),
        }
    }

    pub fn is_script(&self, driver: JobId) -> bool {
        is_script(self.identities.of[self.jobs.all[driver].process].role)
            || self.runs_in_turn(driver)
    }

    /// A Perl or Python program that never ran two commands at once, and shows no sign that it
    /// could: it has no threads and takes no `-j`.
    fn runs_in_turn(&self, driver: JobId) -> bool {
        let process = self.jobs.all[driver].process;
        let identity = &self.identities.of[process];
        let has_interpreter = self
            .identities
            .exec(self.build, process)
            .is_some_and(|it| !it.extras().interpreter.is_empty());
        let is_script =
            identity.role == Role::Unknown && (identity.tool.is_interpreter || has_interpreter);
        if !is_script || self.build.processes.usage.get(process).threads != Some(1) {
            return false;
        }
        let mut busy_until = 0;
        for job in self.jobs.children(Some(driver)).iter().map(|&job| &self.jobs.all[job]) {
            if job.kind != JobKind::OwnWork && job.span.start < busy_until {
                return false;
            }
            busy_until = busy_until.max(job.span.end);
        }
        self.identities.command(self.build, process).is_some_and(|it| jobs_given(&it).is_none())
    }

    /// `above` is the pool in which the driver itself takes a slot.
    pub fn of(&self, driver: JobId, is_script: bool, above: &Pool) -> Limit {
        let process = self.jobs.all[driver].process;
        let keeps_its_limit = above.keeps_its_limit || above.slots.is_some();
        let own = Pool {
            owner: Some(driver),
            is_script,
            keeps_its_limit,
            capacity: 1,
            ..Pool::default()
        };
        let Some(slots) = &self.identities.of[process].tool.slots else {
            if !self.build.meta.real_processes || is_script && above.owner.is_some() {
                return Limit::Shared;
            }
            return Limit::Own(Pool { capacity: if is_script { UNLIMITED } else { 1 }, ..own });
        };
        let settings =
            self.identities.exec(self.build, process).and_then(|exec| exec.extras().slots);
        let given = self.identities.command(self.build, process).and_then(|it| (slots.given)(&it));
        let given = given.or(self.own_slots.get(&process).copied());
        let has_jobserver = given.is_none() && self.joins(process, slots, settings);
        let has_one_above = above.slots.is_some_and(|slots| slots.joins == Joins::Always);
        if has_one_above && has_jobserver
            || given.is_none() && self.would_join(driver, slots, settings, above)
        {
            return Limit::Shared;
        }
        let settings = settings.unwrap_or_default();
        // A jobserver's count is not that of a tool which ignores it.
        let count = given.or(settings.count.filter(|_| has_jobserver || !settings.has_jobserver));
        let cores = settings.cores.or(self.build.cores_at_hand());
        let default = slots.default.zip(cores).map(|(default, cores)| default(cores));
        Limit::Own(Pool {
            slots: Some(slots),
            capacity: count.map(|count| capacity(count, cores)).or(default).unwrap_or(1),
            follows_cores: count.is_none() && default.is_some(),
            keeps_its_limit: keeps_its_limit && !(has_jobserver && settings.has_jobserver),
            ..own
        })
    }

    /// Of an older recording it is not known whether there was a jobserver, so we take it that there was.
    fn joins(&self, process: ProcessId, slots: &Slots, settings: Option<SlotSettings>) -> bool {
        match slots.joins {
            Joins::Never => false,
            Joins::Always => settings.is_none_or(|settings| settings.has_jobserver),
            Joins::IfItOpensIt => {
                settings.is_some_and(|settings| settings.has_jobserver)
                    && self.opened_named_pipe.get_or_init(|| self.find_openers()).contains(&process)
            }
        }
    }

    /// A make with one slot, or with no limit, starts no jobserver. With any other `-j` it would.
    fn would_join(
        &self,
        driver: JobId,
        slots: &Slots,
        settings: Option<SlotSettings>,
        above: &Pool,
    ) -> bool {
        let is_make = |slots: &Slots| slots.joins == Joins::Always && slots.default.is_none();
        // Both of those counts are passed on as they are.
        let is_cut_off = settings.is_some_and(|it| it.lacks_variable || it.count > Some(1));
        let starts_none =
            above.slots.is_some_and(is_make) && matches!(above.capacity, 1 | UNLIMITED);
        if !is_make(slots) || !starts_none || is_cut_off {
            return false;
        }
        let ancestors = std::iter::successors(Some(driver), |&job| self.jobs.all[job].parent);
        for job in ancestors.take(MOST_SHELLS) {
            let execs = &self.build.processes.execs[self.jobs.all[job].process];
            let mut words = execs.iter().flat_map(|exec| &exec.argv);
            if words.any(|&word| sets_make_flags(self.build.strings.bytes(word))) {
                return false;
            }
            if let Some((_, duty)) = self.duties.of(self.build, job) {
                return duty.passes_slots;
            }
            if self.jobs.all[job].parent == above.owner {
                break;
            }
        }
        true
    }

    fn find_openers(&self) -> HashSet<ProcessId> {
        let mut openers = HashSet::default();
        for event in self.build.files.iter() {
            let is_special = event.op == FileOp::Write && event.flags.contains(FileFlags::SPECIAL);
            if is_special && !self.build.strings.bytes(event.path).starts_with(b"/dev/") {
                openers.insert(event.process);
            }
        }
        openers
    }
}

/// Between a line of a recipe and the make that it runs.
const MOST_SHELLS: usize = 8;

fn capacity(count: i32, cores: Option<u32>) -> u32 {
    match count {
        NO_LIMIT => UNLIMITED,
        ..NO_LIMIT => cores.unwrap_or(0).saturating_add_signed(count).max(1),
        _ => count.unsigned_abs(),
    }
}
