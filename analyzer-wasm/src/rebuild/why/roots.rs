//! Gives each step one root cause: its own, or that of the step whose output made it run.

use super::CauseKind;
use super::reasons::{Examiner, Own, Reason};
use crate::model::{Column, Moment, StrId};
use crate::rebuild::always::Always;
use crate::rebuild::files::Old;
use crate::rebuild::steps::{Decider, StepId};
use crate::rebuild::triggers::{Link, Trigger};
use crate::tools::is_installed;
use foldhash::HashMap;

pub(super) struct Root {
    pub reason: Reason,
    /// In order of their starts.
    pub steps: Vec<StepId>,
    /// Other inputs of those steps that changed too.
    pub also_changed: Vec<StrId>,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// An index into the roots.
    pub root: usize,
    /// The step that made it run, and by which file.
    pub after: Option<(StepId, StrId)>,
    /// But for what always runs, it would have been up to date.
    pub is_needless: bool,
}

#[derive(Default)]
pub(super) struct Roots {
    pub all: Vec<Root>,
    /// There is none for a step that did no work.
    pub places: Column<StepId, Option<Place>>,
    pub built_between: usize,
    index_of: HashMap<(Reason, Option<StepId>), usize>,
}

impl Roots {
    pub fn find(examiner: &Examiner) -> Self {
        let steps = examiner.steps;
        let is_wanted = |step| !steps.ran(step) || !steps.jobs[step].is_empty();
        let deciding: Column<StepId, _> = (steps.triggers.ids())
            .map(|step| is_wanted(step).then(|| examiner.deciding_step(step)))
            .collect();
        let mut is_examined = Column::filled(false, deciding.len());
        deciding.iter().flatten().for_each(|&step| is_examined[step] = true);
        let owns: Column<StepId, Own> = (steps.triggers.ids())
            .map(|step| if is_examined[step] { examiner.own(step) } else { Own::default() })
            .collect();
        let mut reach = HashMap::<StrId, usize>::default();
        for &path in owns.iter().flat_map(|own| &own.changed_inputs) {
            *reach.entry(path).or_default() += 1;
        }
        let mut roots = Self { places: Column::filled(None, owns.len()), ..Self::default() };
        for &step in &steps.order {
            let Some(deciding) = deciding[step] else { continue };
            let own = &owns[deciding];
            // Of several changed inputs, the one that explains the most steps, and then the newest.
            let weight = |path: &&StrId| {
                (!is_installed(&steps.files.text(examiner.analysis.build(), **path)), reach[*path])
            };
            let changed = own.changed_inputs.iter().rev().max_by_key(weight).copied();
            roots.place(examiner, step, &steps.triggers[deciding], own, changed);
            roots.built_between += usize::from(own.was_built_between);
        }
        roots
    }

    fn place(
        &mut self,
        examiner: &Examiner,
        step: StepId,
        triggers: &[Trigger],
        own: &Own,
        changed: Option<StrId>,
    ) {
        let steps = examiner.steps;
        let reason = own.first.clone().or(changed.map(Reason::Changed));
        let mut inherited = None::<(CauseKind, Place)>;
        let mut is_needless = own.is_up_to_date;
        for &trigger in triggers {
            let Some(maker) = trigger.maker else { continue };
            let Some(theirs) = self.places[maker].filter(|_| passes_on(examiner, trigger)) else {
                continue;
            };
            let kind = self.all[theirs.root].reason.kind();
            is_needless &= kind == CauseKind::AlwaysRuns && theirs.is_needless;
            let after = if steps.ran(maker) { Some((maker, trigger.path)) } else { theirs.after };
            if inherited.is_none_or(|(best, _)| kind < best) {
                inherited = Some((kind, Place { after, ..theirs }));
            }
        }
        let own_kind = reason.as_ref().unwrap_or(&Reason::Unknown).kind();
        let place = match inherited {
            Some((kind, place)) if kind <= own_kind => Place { is_needless, ..place },
            _ if !steps.ran(step) && reason.is_none() => return,
            _ => {
                let reason = reason.or(own.last_resort.clone()).unwrap_or(Reason::Unknown);
                is_needless &= reason.kind() == CauseKind::AlwaysRuns;
                Place { root: self.root_for(reason, step), after: None, is_needless }
            }
        };
        self.places[step] = Some(place);
        let root = &mut self.all[place.root];
        root.steps.extend(steps.ran(step).then_some(step));
        if let Reason::Changed(named) = root.reason {
            root.also_changed.extend(own.changed_inputs.iter().filter(|&&path| path != named));
        }
    }

    fn root_for(&mut self, reason: Reason, step: StepId) -> usize {
        // Two rules that name one `FORCE` have nothing else in common.
        let owner = matches!(reason, Reason::Always(Always::Forced(_))).then_some(step);
        *self.index_of.entry((reason.clone(), owner)).or_insert_with(|| {
            self.all.push(Root { reason, steps: Vec::new(), also_changed: Vec::new() });
            self.all.len() - 1
        })
    }
}

/// Whether the maker's run made the trigger's step out of date. A rule may leave its target as it was.
fn passes_on(examiner: &Examiner, Trigger { path, link, maker }: Trigger) -> bool {
    let (analysis, steps) = (examiner.analysis, examiner.steps);
    let Some(maker) = maker.filter(|&maker| steps.ran(maker)) else { return true };
    if link == Link::ReadForDepfile {
        return false;
    }
    let theirs = steps.all[maker];
    let Some((book, rule)) = theirs.rule.filter(|_| link == Link::Declared) else { return true };
    let checks_afterwards =
        theirs.decider != Decider::Ninja || analysis.build().rulebooks[book].rule(rule).restat;
    let left_at =
        steps.files.stamp(analysis.build(), path, Moment::Afterwards).and_then(|it| it.modified);
    let is_as_it_was = steps.files.edits(path).is_empty()
        && left_at
            .is_some_and(|time| steps.files.old(analysis, path, theirs.start) == Old::From(time));
    !(checks_afterwards && is_as_it_was)
}
