//! What each build system goes by when it decides to run a step again.

use super::steps::{Decider, Read, StepId, Steps};
use crate::analysis::{Analysis, Cause};
use crate::model::{Column, Id, InputKind, Nanos, Rule, Rulebook, StrId, Watch};
use crate::sorting::Sorting;
use crate::tools::{
    is_depfile, is_fetched_crate, is_installed, is_kbuild_settings, is_kept_command, is_machinery,
    is_source_text, linked_crates, lists_its_inputs,
};
use foldhash::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Link {
    /// A rule or a command line names it.
    Declared,
    /// It is a phony target of make's, which is never up to date.
    Phony,
    /// A build script watches it, or a folder that holds it.
    Watched,
    /// The step read it, and its build system goes by that.
    Read,
    /// The step read it, and make will know from the next build on.
    ReadForDepfile,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trigger {
    /// Empty if only the step before it is known.
    pub path: StrId,
    pub link: Link,
    /// The step that made it in this build, or ran to do so.
    pub maker: Option<StepId>,
}

pub(super) struct Linker<'a> {
    analysis: &'a Analysis,
    steps: &'a mut Steps,
    /// By rulebook and name.
    rule_for: HashMap<(usize, u32), u32>,
    step_for: HashMap<(usize, u32), StepId>,
    watches: HashMap<StepId, &'a Watch>,
    /// Whether a read of each path counts.
    counts: Column<StrId, Option<bool>>,
}

impl<'a> Linker<'a> {
    pub fn link(analysis: &'a Analysis, steps: &'a mut Steps) {
        let build = analysis.build();
        let step_for = steps.all.ids().filter_map(|it| Some((steps.all[it].rule?, it))).collect();
        let mut linker = Self {
            analysis,
            rule_for: HashMap::default(),
            step_for,
            watches: watches(analysis, steps),
            counts: Column::filled(None, build.strings.count()),
            steps,
        };
        for (index, book) in build.rulebooks.iter().enumerate() {
            linker.index_rules(index, book);
        }
        linker.steps.triggers = Column::filled(Box::default(), linker.steps.all.len());
        for step in linker.steps.all.ids() {
            linker.add_step(step);
        }
    }

    /// Targets that are made together each have a rule, of which make runs one.
    fn index_rules(&mut self, index: usize, book: &Rulebook) {
        for (number, rule) in (0..).zip(&book.rules) {
            for &target in &rule.targets {
                let known = self.rule_for.entry((index, target)).or_insert(number);
                if self.step_for.contains_key(&(index, number)) {
                    *known = number;
                }
            }
        }
    }

    fn add_step(&mut self, step: StepId) {
        let own = self.steps.all[step];
        let mut triggers = Vec::new();
        match (own.decider, own.rule) {
            (Decider::Make | Decider::Ninja, Some((book, rule))) => {
                if own.decider == Decider::Ninja {
                    self.add_phony_rules_beneath(book, rule, step);
                }
                triggers = self.of_rule(book, rule, step);
                // A rule with no inputs that only lists headers, as for `Makefile.dep`, runs once.
                if own.decider == Decider::Make && !triggers.is_empty() && self.writes_depfile(step)
                {
                    self.add_reads(step, Link::ReadForDepfile, &mut triggers);
                    if self.keeps_its_command(step) {
                        triggers.retain(|trigger| !self.is_left_out_by_kbuild(trigger));
                    }
                } else if self.analysis.build().rulebooks[book].rule(rule).depfile.is_some() {
                    self.add_reads(step, Link::Read, &mut triggers);
                }
            }
            (Decider::BuildScript, _) if self.watches.contains_key(&step) => {
                self.add_watched(step, &mut triggers);
            }
            (Decider::Crate, _) => {
                self.add_crates(step, &mut triggers);
                self.add_reads(step, Link::Read, &mut triggers);
                let command = self.analysis.command(self.analysis.job(own.top).process);
                if command.is_some_and(|command| is_fetched_crate(&command)) {
                    triggers
                        .retain(|trigger| trigger.maker.is_some() || trigger.link != Link::Read);
                }
            }
            _ => self.add_reads(step, Link::Read, &mut triggers),
        }
        triggers.order();
        triggers.dedup_by_key(|trigger| (trigger.path, trigger.maker));
        self.steps.triggers[step] = triggers.into();
        self.steps.order.push(step);
    }

    /// Depth first, so that each comes after those beneath it. A cycle is cut where it closes.
    fn add_phony_rules_beneath(&mut self, book: usize, top: u32, step: StepId) {
        let rules = &self.analysis.build().rulebooks[book];
        let mut is_open = foldhash::HashSet::default();
        let mut path = vec![(top, rules.rule(top).each_input())];
        while let Some((rule, inputs)) = path.last_mut() {
            let Some(input) = inputs.next() else {
                let rule = *rule;
                path.pop();
                if rule != top {
                    let triggers = self.of_rule(book, rule, step);
                    let phony = self.steps.triggers.push(triggers.into());
                    self.steps.order.push(phony);
                    self.step_for.insert((book, rule), phony);
                }
                continue;
            };
            if let Some(&next) = self.rule_for.get(&(book, input.name))
                && input.kind != InputKind::OrderOnly
                && rules.rule(next).is_phony
                && !rules.rule(next).inputs.is_empty()
                && !self.step_for.contains_key(&(book, next))
                && is_open.insert(next)
            {
                path.push((next, rules.rule(next).each_input()));
            }
        }
    }

    /// `step` is the rule's own, or the first that needs it.
    fn of_rule(&mut self, book: usize, rule: u32, step: StepId) -> Vec<Trigger> {
        let (build, own) = (self.analysis.build(), self.steps.all[step]);
        let (rules, mut triggers) = (&build.rulebooks[book], Vec::new());
        let decides_itself = own.decider == Decider::Make && self.keeps_its_command(step);
        for input in rules.rule(rule).each_input().filter(|it| it.kind != InputKind::OrderOnly) {
            let name = build.strings.text(rules.name(input.name));
            let spelled = self.steps.files.spelled(build, rules.folder, &name);
            let path = self.steps.files.real(spelled);
            let its_rule = self.rule_for.get(&(book, input.name)).copied();
            let is_earlier = |maker: &StepId| *maker < step || !self.steps.ran(*maker);
            let by_rule = its_rule.and_then(|it| self.step_for.get(&(book, it)).copied());
            let is_phony =
                own.decider == Decider::Make && its_rule.is_some_and(|it| rules.rule(it).is_phony);
            let link = if is_phony { Link::Phony } else { Link::Declared };
            if decides_itself && !self.is_file(path, its_rule.map(|it| rules.rule(it))) {
                continue;
            }
            let by_file = self.last_maker(path, own.start).filter(is_earlier);
            let by_rule = by_rule.filter(is_earlier);
            triggers.push(Trigger { path, link, maker: by_file.or(by_rule) });
            if by_file.is_some() && by_rule.is_some() && by_file != by_rule {
                triggers.push(Trigger { path: spelled, link, maker: by_rule });
            }
        }
        triggers
    }

    /// Kbuild forces every rule, and its recipe then runs only for a new input or a new command.
    fn keeps_its_command(&self, step: StepId) -> bool {
        let strings = &self.analysis.build().strings;
        self.steps.outputs[step].iter().any(|&path| is_kept_command(&strings.text(path)))
    }

    /// Settings that this build made stand for the changed ones among them.
    fn is_left_out_by_kbuild(&self, trigger: &Trigger) -> bool {
        trigger.link == Link::ReadForDepfile
            && trigger.maker.is_none()
            && is_kbuild_settings(&self.steps.files.text(self.analysis.build(), trigger.path))
    }

    fn is_file(&self, path: StrId, rule: Option<&Rule>) -> bool {
        let stamp = self.steps.files.first_stamp(self.analysis.build(), path);
        let is_absent = stamp.is_some_and(|it| it.modified.is_none())
            && self.steps.files.edits(path).is_empty();
        !is_absent && !rule.is_some_and(|rule| rule.is_phony)
    }

    fn last_maker(&self, path: StrId, until: Nanos) -> Option<StepId> {
        self.steps.files.last_edit(path, until).filter(|edit| !edit.removes)?.by
    }

    fn writes_depfile(&self, step: StepId) -> bool {
        let (analysis, steps) = (self.analysis, &*self.steps);
        let is_list = |&path: &StrId| is_depfile(&analysis.build().strings.text(path));
        let mut processes =
            steps.jobs[step].iter().flat_map(|&job| analysis.subtree(analysis.job(job).process));
        steps.outputs[step].iter().any(is_list)
            || processes.any(|&it| analysis.command(it).is_some_and(|it| lists_its_inputs(&it)))
    }

    /// No build system looks at the libraries and settings that its tools load.
    fn add_reads(&mut self, step: StepId, link: Link, triggers: &mut Vec<Trigger>) {
        let build = self.analysis.build();
        for &Read { path, maker } in &self.steps.reads[step] {
            let counts = *self.counts[path].get_or_insert_with(|| {
                let text = build.strings.text(path);
                let is_folder =
                    self.steps.files.first_stamp(build, path).is_some_and(|it| it.is_folder);
                let is_own = self.analysis.relative(&text).len() < text.len();
                !is_folder
                    && !is_machinery(&text)
                    && (is_own || !is_installed(&text) || is_source_text(&text))
            });
            if counts || maker.is_some() {
                triggers.push(Trigger { path, link, maker });
            }
        }
    }

    fn add_watched(&mut self, step: StepId, triggers: &mut Vec<Trigger>) {
        let (watch, start) = (self.watches[&step], self.steps.all[step].start);
        for &path in watch.paths.iter().chain(&watch.newest) {
            let maker = self.last_maker(path, start).filter(|&maker| maker < step);
            triggers.push(Trigger { path, link: Link::Watched, maker });
        }
        // The script's own program is among these.
        for read in self.steps.reads[step].iter().filter(|read| read.maker.is_some()) {
            triggers.push(Trigger { path: read.path, link: Link::Read, maker: read.maker });
        }
    }

    fn add_crates(&mut self, step: StepId, triggers: &mut Vec<Trigger>) {
        let (analysis, own) = (self.analysis, self.steps.all[step]);
        let (build, process) = (analysis.build(), analysis.job(own.top).process);
        for name in analysis.command(process).iter().flat_map(linked_crates) {
            let path = self.steps.files.spelled(build, build.processes.cwd[process], name);
            let maker = self.last_maker(path, own.start).filter(|&maker| maker < step);
            triggers.push(Trigger { path, link: Link::Declared, maker });
        }
        for edge in analysis.edges_in(own.top).filter(|edge| edge.cause == Cause::BuildScript) {
            let maker = self.steps.of_job[edge.from].filter(|maker| maker.index() < step.index());
            triggers.push(Trigger { path: StrId::EMPTY, link: Link::Declared, maker });
        }
    }
}

pub(super) fn watches<'a>(analysis: &'a Analysis, steps: &Steps) -> HashMap<StepId, &'a Watch> {
    let of_step = |watch: &'a Watch| Some((steps.of_job[analysis.job_of(watch.process)]?, watch));
    analysis.build().watches.iter().filter_map(of_step).collect()
}
