//! The steps that run in every build, whatever changed.

use super::files::{Old, calendar_time};
use super::steps::{Decider, StepId, Steps};
use super::triggers::{Link, Trigger};
use crate::analysis::Analysis;
use crate::model::{FileTime, Moment, Nanos, StrId};
use crate::tools::is_source_text;

/// Clocks of two machines differ by less.
const CLOCK_SKEW: Nanos = 2_000_000_000;

/// Each has the file that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Always {
    /// Its own target is phony.
    Phony(StrId),
    /// It depends on a target that is never up to date.
    Forced(StrId),
    NeverMade(StrId),
    /// It leaves its target older than an input.
    NeverUpdated(StrId),
    WatchesMissing(StrId),
    FromTheFuture(StrId),
    /// One of make's `$(shell)` calls writes this file anew.
    Rewritten(StrId),
    /// `make -B`.
    Asked,
    Test,
}

impl Always {
    pub fn path(self) -> Option<StrId> {
        match self {
            Self::Phony(path)
            | Self::Forced(path)
            | Self::NeverMade(path)
            | Self::NeverUpdated(path)
            | Self::WatchesMissing(path)
            | Self::FromTheFuture(path)
            | Self::Rewritten(path) => Some(path),
            Self::Asked | Self::Test => None,
        }
    }
}

impl Steps {
    pub(super) fn runs_always(&self, analysis: &Analysis, step: StepId) -> Option<Always> {
        let mut triggers = self.triggers[step].iter();
        let forced = triggers.find_map(|&trigger| self.forces(analysis, step, trigger));
        if !self.ran(step) {
            return forced;
        }
        let own = self.all[step];
        let first_target = self.targets[step].first().copied();
        let rule = own.rule.map(|(book, rule)| analysis.build().rulebooks[book].rule(rule));
        match own.decider {
            Decider::Test => Some(Always::Test),
            Decider::Make if rule.is_some_and(|rule| rule.is_phony) => {
                first_target.map(Always::Phony)
            }
            Decider::Make | Decider::Ninja => forced
                .or_else(|| self.misses_its_target(analysis, step))
                .or_else(|| own.is_asked_for.then_some(Always::Asked)),
            _ => forced,
        }
    }

    /// It will run in the next build too, whose command may have no `-B`.
    pub(super) fn is_forced(&self, analysis: &Analysis, step: StepId) -> bool {
        self.runs_always(analysis, step).is_some_and(|always| always != Always::Asked)
    }

    fn forces(&self, analysis: &Analysis, step: StepId, trigger: Trigger) -> Option<Always> {
        let (build, Trigger { path, link, maker }) = (analysis.build(), trigger);
        if link == Link::Phony {
            return Some(Always::Forced(path));
        }
        if let Some(maker) = maker.filter(|&maker| self.ran(maker)) {
            let is_shell_call = self.all[maker].decider == Decider::ShellCall;
            // A script that only touches a file has most often checked that it must.
            let is_blind = self.files.edits(path).iter().any(|edit| !edit.keeps_content);
            if is_shell_call && is_blind && self.files.was_rewritten_unchanged(build, path) {
                return Some(Always::Rewritten(path));
            }
            let is_unmade = self.was_never_made(analysis, path) && link == Link::Declared;
            return is_unmade.then_some(Always::Forced(path));
        }
        let stamp = self.files.first_stamp(build, path).filter(|_| maker.is_none())?;
        let goes_by_time = !self.ran(step)
            || link != Link::ReadForDepfile
                && !matches!(self.all[step].decider, Decider::Go | Decider::Other);
        match stamp.modified {
            _ if !goes_by_time || !self.files.edits(path).is_empty() => None,
            None if link == Link::Watched => Some(Always::WatchesMissing(path)),
            // A missing header is a stale line of a depfile, which goes with the next compile.
            None => {
                (!is_source_text(&self.files.text(build, path))).then_some(Always::Forced(path))
            }
            Some(time) => {
                let is_ahead = time > calendar_time(build, analysis.wall() + CLOCK_SKEW)?;
                is_ahead.then_some(Always::FromTheFuture(path))
            }
        }
    }

    fn was_never_made(&self, analysis: &Analysis, target: StrId) -> bool {
        let afterwards = self.files.stamp(analysis.build(), target, Moment::Afterwards);
        afterwards.is_some_and(|it| it.modified.is_none()) && self.files.edits(target).is_empty()
    }

    fn misses_its_target(&self, analysis: &Analysis, step: StepId) -> Option<Always> {
        let build = analysis.build();
        let succeeded = |&job: &_| analysis.ending(analysis.job(job).process).0 == Some(0);
        if !self.jobs[step].iter().all(succeeded) || analysis.build_ending().0 != Some(0) {
            return None;
        }
        let targets = &self.targets[step];
        let is_make = self.all[step].decider == Decider::Make;
        // Of the targets of a pattern rule, make needs only the first.
        let needed = if is_make { targets.get(..1)? } else { targets };
        if let Some(&target) = needed.iter().find(|&&it| self.was_never_made(analysis, it)) {
            return Some(Always::NeverMade(target));
        }
        let target = *needed.first().filter(|&&it| is_make && self.files.edits(it).is_empty())?;
        let left_at: FileTime = self.files.stamp(build, target, Moment::Afterwards)?.modified?;
        let is_as_it_was =
            self.files.old(analysis, target, self.all[step].start) == Old::From(left_at);
        let is_newer = |trigger: &Trigger| {
            let time = self.files.first_stamp(build, trigger.path).and_then(|it| it.modified);
            trigger.link == Link::Declared && trigger.maker.is_none() && time > Some(left_at)
        };
        (is_as_it_was && self.triggers[step].iter().any(is_newer))
            .then_some(Always::NeverUpdated(target))
    }
}
