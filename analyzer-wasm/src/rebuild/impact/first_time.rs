//! Hardly any build redoes most of its work each time. Where its rules say so, a conditional that
//! holds only in a first build is the likelier reason.

use crate::analysis::Analysis;
use crate::model::{Column, Nanos, Warning};
use crate::rebuild::gaps::warning;
use crate::rebuild::reach::Reach;
use crate::rebuild::steps::{StepId, Steps};
use foldhash::HashSet;

/// The forced steps that others follow, and all within them.
#[derive(Default)]
pub(super) struct FirstTime(HashSet<StepId>);

impl FirstTime {
    pub fn find(
        analysis: &Analysis,
        steps: &Steps,
        reach: &mut Reach,
        work: &Column<StepId, Nanos>,
    ) -> Self {
        let (always, mut found) = (reach.always_run(), Self::default());
        let forced: Nanos = always.ids().filter(|&step| always[step]).map(|step| work[step]).sum();
        if forced <= work.iter().sum::<Nanos>() / 2 {
            return found;
        }
        for step in steps.all.ids() {
            let leads = steps.is_forced(analysis, step) && !reach.followers(step).is_empty();
            if leads || steps.outer(analysis, step).is_some_and(|outer| found.has(outer)) {
                found.0.insert(step);
            }
        }
        found
    }

    pub fn has(&self, step: StepId) -> bool {
        self.0.contains(&step)
    }

    pub fn doubt(&self, step: StepId) -> Option<&'static str> {
        self.has(step).then_some("some jobs are in a rule that may run only in a first build")
    }

    pub fn warning(&self) -> Option<Warning> {
        let message = "By this build's rules, most of its work follows a rule that runs every time. \
                       That rule is taken to be for a first build only; `buildprof why` on a second \
                       build shows whether it is.";
        (!self.0.is_empty()).then(|| warning("mostly_forced", message))
    }
}
