//! Each step's own reasons to run, apart from the steps before it.

use super::CauseKind;
use crate::analysis::Analysis;
use crate::model::{FileTime, Moment, StrId, Watch};
use crate::rebuild::always::Always;
use crate::rebuild::earlier::Earlier;
use crate::rebuild::files::{Old, calendar_time};
use crate::rebuild::steps::{Decider, StepId, Steps};
use crate::rebuild::triggers::{Link, Trigger, watches};
use crate::sorting::Sorting;
use crate::tools::{extension, file_name, folder_of, is_go_cache_entry, is_incidental_variable};
use foldhash::HashMap;

/// File times lag behind the clock by less.
const CLOCK_LAG: FileTime = 50_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reason {
    Always(Always),
    /// The arguments that were added, and those that were removed.
    Command([Vec<String>; 2]),
    Environment(Vec<String>),
    Missing(StrId),
    Changed(StrId),
    Unknown,
}

impl Reason {
    pub fn kind(&self) -> CauseKind {
        match self {
            Self::Always(_) => CauseKind::AlwaysRuns,
            Self::Command(_) => CauseKind::CommandChanged,
            Self::Environment(_) => CauseKind::EnvironmentChanged,
            Self::Missing(_) => CauseKind::OutputMissing,
            Self::Changed(_) => CauseKind::InputChanged,
            Self::Unknown => CauseKind::Unknown,
        }
    }

    pub fn path(&self) -> Option<StrId> {
        match *self {
            Self::Always(always) => always.path(),
            Self::Missing(path) | Self::Changed(path) => Some(path),
            Self::Command(_) | Self::Environment(_) | Self::Unknown => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Own {
    /// Any but a changed input.
    pub first: Option<Reason>,
    pub changed_inputs: Vec<StrId>,
    /// It counts only if nothing else does.
    pub last_resort: Option<Reason>,
    /// Its outputs are newer than the earlier recording, so that tells nothing of it.
    pub was_built_between: bool,
    /// But for what always runs, it has no reason of its own.
    pub is_up_to_date: bool,
}

pub(super) struct Examiner<'a> {
    pub analysis: &'a Analysis,
    pub steps: &'a Steps,
    /// Newest first.
    pub earlier: &'a [Earlier],
    pub watches: HashMap<StepId, &'a Watch>,
    /// The last sign of an earlier run of Go.
    last_go_build: Option<FileTime>,
    /// For a file that make removed once it was used, the step that used it.
    users: HashMap<StrId, StepId>,
}

impl<'a> Examiner<'a> {
    pub fn new(analysis: &'a Analysis, steps: &'a Steps, earlier: &'a [Earlier]) -> Self {
        let build = analysis.build();
        let mut last_go_build = None;
        if steps.all.iter().any(|step| step.decider == Decider::Go) {
            let entries =
                build.stamps.iter().filter(|it| is_go_cache_entry(&build.strings.text(it.path)));
            let start = calendar_time(build, 0).map(|start| start - CLOCK_LAG);
            last_go_build =
                entries.map(|it| it.modified).filter(|&time| time < start).max().flatten();
        }
        let mut users = HashMap::default();
        for step in steps.all.ids().filter(|&step| steps.all[step].decider == Decider::Make) {
            for trigger in &steps.triggers[step] {
                let last = steps.files.edits(trigger.path).last();
                if last.is_some_and(|edit| edit.removes && edit.by.is_none()) {
                    users.insert(trigger.path, step);
                }
            }
        }
        Self { analysis, steps, earlier, watches: watches(analysis, steps), last_go_build, users }
    }

    /// The last build that ran the step, or else simply the last.
    pub fn earlier_of(&self, step: StepId) -> Option<&'a Earlier> {
        let ran_it = |earlier: &&Earlier| self.steps.jobs[step].iter().any(|&job| earlier.ran(job));
        self.earlier.iter().find(ran_it).or(self.earlier.first())
    }

    /// The step whose reasons count for this one. A forced rule of a sub-make runs only when the
    /// rule around that make does.
    pub fn deciding_step(&self, step: StepId) -> StepId {
        let (analysis, steps) = (self.analysis, self.steps);
        let runs_always = |step| steps.runs_always(analysis, step).is_some();
        let outer = |step: &StepId| steps.outer(analysis, *step);
        let is_made = |&target: &StrId| !steps.files.edits(target).is_empty();
        let was_there =
            |step| self.old_outputs(step).iter().any(|(_, old)| matches!(old, Old::From(_)));
        let decides = |&step: &StepId| {
            matches!(steps.all[step].decider, Decider::Make | Decider::Ninja)
                && !runs_always(step)
                && (steps.targets[step].iter().any(is_made) || was_there(step))
        };
        let is_forced_within = steps.ran(step) && outer(&step).is_some() && runs_always(step);
        if !is_forced_within || !analysis.build().meta.stamps {
            return step;
        }
        std::iter::successors(outer(&step), outer).find(decides).unwrap_or(step)
    }

    fn are_outputs_cleared(&self, step: StepId) -> bool {
        let analysis = self.analysis;
        let mut jobs =
            std::iter::successors(Some(self.steps.all[step].top), |&it| analysis.job(it).parent);
        jobs.any(|job| analysis.identity(analysis.job(job).process).tool.clears_outputs)
    }

    pub fn own(&self, step: StepId) -> Own {
        let always = self.steps.runs_always(self.analysis, step);
        if !self.steps.ran(step) {
            return Own {
                first: always.map(Reason::Always),
                is_up_to_date: true,
                ..Own::default()
            };
        }
        let outputs =
            if self.are_outputs_cleared(step) { Vec::new() } else { self.old_outputs(step) };
        let times = outputs
            .iter()
            .filter_map(|&(_, old)| if let Old::From(time) = old { Some(time) } else { None });
        let (oldest, newest) = (times.clone().min(), times.max());
        let earlier = self.earlier_of(step);
        let ended = earlier.and_then(|earlier| earlier.span).map(|(_, end)| end);
        let was_built_between = newest.zip(ended).is_some_and(|(made, end)| made > end);
        let earlier = earlier.filter(|_| !was_built_between);

        let decider = self.steps.all[step].decider;
        let missing =
            outputs.iter().find(|(_, old)| *old == Old::Missing).map(|it| Reason::Missing(it.0));
        // Of an unknown tool's files, some may get new names each time.
        let needs_all = decider != Decider::Other || newest.is_none();
        let changed_inputs = match decider {
            Decider::Go => self.changed_for_go(step),
            Decider::Make | Decider::Ninja => self.inputs_newer_than(step, oldest),
            _ => self.inputs_newer_than(step, newest),
        };
        let other = earlier
            .and_then(|it| {
                self.changed_command(step, it).or_else(|| self.watched_variables(step, it))
            })
            .or_else(|| missing.clone().filter(|_| needs_all));
        let named = always.and_then(Always::path);
        let is_named = |reason: &Reason| named.is_some_and(|path| *reason == Reason::Missing(path));
        let is_up_to_date = other.as_ref().is_none_or(is_named)
            && changed_inputs.iter().all(|&it| Some(it) == named);
        let first = always.map(Reason::Always).or(other);
        let last_resort = missing.or_else(|| self.last_resort(step, earlier));
        Own { first, changed_inputs, last_resort, was_built_between, is_up_to_date }
    }

    /// The files by which its build system tells whether it is up to date.
    fn old_outputs(&self, step: StepId) -> Vec<(StrId, Old)> {
        let (analysis, steps, own) = (self.analysis, self.steps, self.steps.all[step]);
        let build = analysis.build();
        let paths = match own.decider {
            _ if !build.meta.stamps => Vec::new(),
            Decider::Make => self.make_targets(step),
            Decider::Ninja => steps.targets[step].to_vec(),
            Decider::BuildScript => Vec::from_iter(self.watches.get(&step).map(|watch| watch.log)),
            Decider::Crate => self.crate_outputs(step),
            Decider::Other => steps.outputs[step].to_vec(),
            Decider::Go | Decider::Test | Decider::ShellCall => Vec::new(),
        };
        paths.into_iter().map(|path| (path, steps.files.old(analysis, path, own.start))).collect()
    }

    /// Make does not miss an intermediate file: it goes by what is made from that.
    fn make_targets(&self, step: StepId) -> Vec<StrId> {
        let mut targets = &self.steps.targets[step];
        for _ in 0..self.users.len() {
            let Some(&user) = targets.first().and_then(|it| self.users.get(it)) else { break };
            targets = &self.steps.targets[user];
        }
        let is_made = |path: &StrId| !self.steps.files.edits(*path).is_empty();
        let others = targets.iter().skip(1).copied().filter(is_made);
        targets.first().copied().into_iter().chain(others).collect()
    }

    /// Not its objects and its incremental cache, whose names change.
    fn crate_outputs(&self, step: StepId) -> Vec<StrId> {
        let (analysis, strings) = (self.analysis, &self.analysis.build().strings);
        let command = analysis.command(analysis.job(self.steps.all[step].top).process);
        let folder = command.as_ref().and_then(|command| command.value("--out-dir"));
        let mut outputs = self.steps.outputs[step].to_vec();
        outputs.retain(|&path| {
            let path = strings.text(path);
            folder.is_some_and(|it| file_name(it) == file_name(folder_of(&path)))
                && !matches!(extension(&path), "o" | "dwo" | "txt")
        });
        // Its list of inputs is the least telling.
        outputs.order_by_key(|&path| extension(&strings.text(path)) == "d");
        outputs
    }

    fn inputs_newer_than(&self, step: StepId, made: Option<FileTime>) -> Vec<StrId> {
        let Some(made) = made else { return Vec::new() };
        let (mut changed, mut pending) = (Vec::new(), vec![step]);
        let mut is_seen = foldhash::HashSet::default();
        while let Some(next) = pending.pop() {
            for &trigger in &self.steps.triggers[next] {
                match trigger.maker {
                    Some(phony) if !self.steps.ran(phony) => {
                        pending.extend(is_seen.insert(phony).then_some(phony));
                    }
                    _ => changed.extend(
                        self.time_of(step, trigger)
                            .filter(|&it| it > made)
                            .map(|time| (time, trigger.path)),
                    ),
                }
            }
        }
        changed.order_by(|one, other| other.cmp(one));
        // Ninja remembers when a `restat` rule last ran, which its outputs do not show.
        let rule = self.steps.all[step].rule;
        if rule.is_some_and(|(book, rule)| self.analysis.build().rulebooks[book].rule(rule).restat)
        {
            changed.truncate(1);
        }
        changed.into_iter().map(|(_, path)| path).collect()
    }

    /// As the step's build system saw it. There is none for what another step's work made.
    fn time_of(&self, step: StepId, Trigger { path, link, maker }: Trigger) -> Option<FileTime> {
        let (build, steps) = (self.analysis.build(), self.steps);
        if matches!(link, Link::Phony | Link::ReadForDepfile) {
            return None;
        }
        if let Some(edit) = steps.files.last_edit(path, steps.all[step].start) {
            let is_by_work = maker.is_some_and(|maker| !steps.jobs_of(maker).is_empty());
            return calendar_time(build, edit.time).filter(|_| !is_by_work);
        }
        let stamp = steps.files.first_stamp(build, path)?;
        match stamp.modified {
            // The newest files in a watched folder stand for it.
            Some(_) if stamp.is_folder && link == Link::Watched => None,
            Some(time) => {
                Some(time).filter(|&time| maker.is_none() || Some(time) < calendar_time(build, 0))
            }
            // It was removed, we do not know when.
            None => (link == Link::Declared && maker.is_none()).then_some(FileTime::MAX),
        }
    }

    /// Go goes by content. Without an earlier recording, the newest source stands for that.
    fn changed_for_go(&self, step: StepId) -> Vec<StrId> {
        let Some(earlier) = self.earlier_of(step).filter(|earlier| !earlier.stamps.is_empty())
        else {
            let mut changed = self.inputs_newer_than(step, self.last_go_build);
            changed.truncate(1);
            return changed;
        };
        let (build, mut changed) = (self.analysis.build(), Vec::new());
        for trigger in self.steps.triggers[step].iter().filter(|trigger| trigger.maker.is_none()) {
            let Some(now) = self.steps.files.stamp(build, trigger.path, Moment::FirstUse) else {
                continue;
            };
            let differs = match earlier.stamps.get(&trigger.path) {
                Some(then) if then.digest.is_some() && now.digest.is_some() => {
                    then.digest != now.digest
                }
                Some(then) => then.modified != now.modified,
                None => earlier.span.is_some_and(|(_, end)| now.modified > Some(end)),
            };
            if differs && !is_go_cache_entry(&build.strings.text(trigger.path)) {
                changed.push(trigger.path);
            }
        }
        changed
    }

    fn changed_command(&self, step: StepId, earlier: &Earlier) -> Option<Reason> {
        let mut changes = self.steps.jobs[step].iter().filter_map(|job| earlier.commands.get(job));
        changes.next().cloned().map(Reason::Command)
    }

    fn watched_variables(&self, step: StepId, earlier: &Earlier) -> Option<Reason> {
        let (strings, watched) =
            (&self.analysis.build().strings, &self.watches.get(&step)?.variables);
        let mut names = earlier.variables.clone()?;
        names.retain(|name| watched.iter().any(|&it| strings.text(it) == **name));
        (!names.is_empty()).then_some(Reason::Environment(names))
    }

    fn last_resort(&self, step: StepId, earlier: Option<&Earlier>) -> Option<Reason> {
        let build = self.analysis.build();
        let own = self.steps.all[step];
        if own.decider == Decider::Go && build.meta.stamps && self.last_go_build.is_none() {
            return self.steps.outputs[step].first().copied().map(Reason::Missing);
        }
        // Make and Ninja never run a rule for the environment alone, and a script says what it needs.
        let may_depend = own.rule.is_none() && !self.watches.contains_key(&step);
        let mut names = earlier.filter(|_| may_depend)?.variables.clone()?;
        names.retain(|name| !is_incidental_variable(name));
        (!names.is_empty()).then_some(Reason::Environment(names))
    }
}
