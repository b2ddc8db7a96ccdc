//! Which steps an edit of a file makes run.

use super::steps::{Decider, StepId, Steps};
use super::triggers::Link;
use crate::analysis::Analysis;
use crate::model::{Column, Groups, Id, StrId};
use crate::sorting::Sorting;
use crate::tools::folder_of;
use foldhash::HashMap;

/// How many links may be followed for all files together: so many, and so many for each there is.
const FREE_EFFORT: usize = 20_000_000;
const EFFORT_EACH: usize = 20;

pub(super) struct Reach<'a> {
    analysis: &'a Analysis,
    steps: &'a Steps,
    /// For each file that no step made, the steps that it triggers.
    pub triggered: HashMap<StrId, Vec<StepId>>,
    followers: Groups<StepId, StepId>,
    /// The same for the folders that build scripts watch.
    watchers: HashMap<StrId, Vec<StepId>>,
    /// For a step of a build within a rule, that rule's step, unless it always runs.
    gates: Column<StepId, Option<StepId>>,
    /// The number of the last search that came by.
    visited: Column<StepId, u32>,
    searches: u32,
    effort_left: usize,
}

impl<'a> Reach<'a> {
    pub fn new(analysis: &'a Analysis, steps: &'a Steps) -> Self {
        let (mut triggered, mut watchers) =
            (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        let mut links = Vec::new();
        for step in steps.triggers.ids() {
            for trigger in &steps.triggers[step] {
                match trigger.maker {
                    Some(maker) => links.push((maker, step)),
                    None if trigger.link == Link::Phony => {}
                    None => triggered.entry(trigger.path).or_default().push(step),
                }
                if trigger.link == Link::Watched {
                    watchers.entry(trigger.path).or_default().push(step);
                }
            }
        }
        links.dedup();
        let count = steps.triggers.len();
        Self {
            analysis,
            steps,
            triggered,
            followers: Groups::new(count, links.iter().copied()),
            watchers,
            gates: Column::filled(None, count),
            visited: Column::filled(0, count),
            searches: 0,
            effort_left: FREE_EFFORT + EFFORT_EACH * (count + links.len()),
        }
    }

    /// The steps that the file itself triggers, in order. `id` is unknown for a file that none used.
    pub fn first_steps(&self, id: Option<StrId>, path: &str) -> Vec<StepId> {
        let strings = &self.analysis.build().strings;
        let mut first = id.and_then(|id| self.triggered.get(&id)).cloned().unwrap_or_default();
        let mut folder = folder_of(path);
        while folder.len() > 1 && !self.watchers.is_empty() {
            first.extend(
                strings
                    .find(folder.as_bytes())
                    .and_then(|it| self.watchers.get(&it))
                    .into_iter()
                    .flatten(),
            );
            let is_package = strings.find(format!("{folder}/Cargo.toml").as_bytes()).is_some();
            folder = if is_package { "" } else { folder_of(folder) };
        }
        first.order();
        first.dedup();
        first
    }

    /// From here on, a build within a rule runs only if that rule does.
    pub fn heed_outer_rules(&mut self) {
        let (analysis, steps, always) = (self.analysis, self.steps, self.always_run());
        for step in steps.all.ids() {
            let outer = steps.outer(analysis, step);
            let decides =
                |outer: StepId| !always[outer] && steps.all[outer].decider != Decider::Other;
            self.gates[step] = outer
                .and_then(|outer| if decides(outer) { Some(outer) } else { self.gates[outer] });
        }
    }

    /// Those and all that follow from them.
    pub fn all_from(&mut self, first: &[StepId]) -> Vec<StepId> {
        self.searches += 1;
        let (mut all, mut pending) = (Vec::new(), first.to_vec());
        let mut held_back = HashMap::<StepId, Vec<StepId>>::default();
        while let Some(step) = pending.pop() {
            self.effort_left = self.effort_left.saturating_sub(1);
            if let Some(gate) = self.gates[step].filter(|&gate| !self.has_reached(gate)) {
                held_back.entry(gate).or_default().push(step);
            } else if !self.has_reached(step) {
                self.visited[step] = self.searches;
                all.push(step);
                pending.extend(&self.followers[step]);
                if !held_back.is_empty() {
                    pending.extend(held_back.remove(&step).unwrap_or_default());
                }
            }
        }
        all
    }

    /// Whether the last search came by.
    pub fn has_reached(&self, step: StepId) -> bool {
        self.visited[step] == self.searches
    }

    /// Searching on for every file would take quadratic time.
    pub fn is_spent(&self) -> bool {
        self.effort_left == 0
    }

    pub fn followers(&self, step: StepId) -> &[StepId] {
        &self.followers[step]
    }

    /// Whether each step runs in every build, or follows one that does.
    pub fn always_run(&mut self) -> Column<StepId, bool> {
        let (analysis, steps) = (self.analysis, self.steps);
        let mut first = Vec::from_iter(steps.triggers.ids());
        first.retain(|&step| steps.is_forced(analysis, step));
        self.all_from(&first);
        (0..steps.triggers.len()).map(|index| self.has_reached(StepId::from_index(index))).collect()
    }
}
