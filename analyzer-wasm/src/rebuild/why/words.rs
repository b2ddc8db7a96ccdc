//! A cause in words, and what to do about it.

use super::reasons::{Examiner, Reason};
use super::roots::Root;
use crate::model::StrId;
use crate::rebuild::always::Always;
use crate::rebuild::files::calendar_time;
use crate::rebuild::steps::Decider;
use crate::text::{age, counted, listed, shortened};
use crate::tools::fixes::rebuilds;
use crate::tools::{Fix, relative_path};

const NAMED: usize = 3;
const MOST_ARGUMENT_CHARS: usize = 60;

pub(super) struct Speaker<'a> {
    pub examiner: &'a Examiner<'a>,
    pub root: &'a Root,
    pub other_paths: &'a [StrId],
    pub unchanged: &'a [StrId],
    /// Other jobs followed it, and each of those had another reason to run too.
    pub drags_nothing: bool,
}

impl Speaker<'_> {
    /// With no full stop, so that its cost can follow.
    pub fn message(&self) -> String {
        match self.root.reason {
            Reason::Always(always) => self.always(always),
            Reason::Command([ref added, ref removed]) => {
                let parts = [(added, "added"), (removed, "removed")]
                    .into_iter()
                    .filter(|it| !it.0.is_empty());
                let parts =
                    Vec::from_iter(parts.map(|(words, what)| format!("{} {what}", quoted(words))));
                format!("The command changed, with {}", parts.join(" and "))
            }
            Reason::Environment(ref names) => {
                format!("{} changed in the environment", quoted(names))
            }
            Reason::Missing(_) if self.decider() == Decider::Go => {
                "Go's cache was empty".to_owned()
            }
            Reason::Missing(path) if self.other_paths.is_empty() => {
                format!("`{}` was missing", self.name(path))
            }
            Reason::Missing(path) => {
                let others = counted(self.other_paths.len(), "other output");
                format!("`{}` and {others} were missing", self.name(path))
            }
            Reason::Changed(path) => self.changed(path),
            Reason::Unknown => "The cause is unknown".to_owned(),
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let names =
            |paths: &[StrId]| quoted(&Vec::from_iter(paths.iter().map(|&it| self.name(it))));
        if !self.unchanged.is_empty() {
            notes.push(format!("Written anew with the same content: {}.", names(self.unchanged)));
        }
        match self.root.reason {
            Reason::Changed(_) if !self.other_paths.is_empty() => {
                notes.push(format!(
                    "These changed too, and would have made some of them run: {}.",
                    names(self.other_paths)
                ));
            }
            Reason::Environment(_) if self.decider() != Decider::BuildScript => {
                notes.push(
                    "Nothing else changed for these jobs. Which variable they go by is unknown."
                        .to_owned(),
                );
            }
            Reason::Always(Always::Phony(_) | Always::Forced(_)) if self.drags_nothing => notes.push(
                "The jobs after it had other reasons too. If this was a first build, later ones may not reach this rule.".to_owned()),
            Reason::Unknown => notes.extend(self.what_would_tell()),
            _ => {}
        }
        let is_by_time =
            matches!(self.root.reason, Reason::Changed(_)) && self.examiner.earlier.is_empty();
        if is_by_time && self.decider() == Decider::Go {
            notes.push("Go goes by content, and this is only the package's newest file. `--since` compares contents.".to_owned());
        }
        notes
    }

    pub fn fix(&self) -> Option<Fix> {
        let (analysis, steps) = (self.examiner.analysis, self.examiner.steps);
        let system = analysis.system(steps.all[self.root.steps[0]].top);
        let is_generated = self.unchanged.iter().any(|&path| !steps.files.edits(path).is_empty());
        Some(match self.root.reason {
            Reason::Always(Always::Asked | Always::Test) => return None,
            Reason::Always(_) if self.drags_nothing => return None,
            // With nothing after it, it is most often what the user asked for.
            Reason::Always(Always::Phony(_) | Always::Forced(_)) if self.root.steps.len() == 1 => {
                return None;
            }
            Reason::Always(Always::NeverMade(_))
                if self.root.steps.len() == 1 && steps.outputs[self.root.steps[0]].is_empty() =>
            {
                return None;
            }
            Reason::Always(Always::WatchesMissing(path)) => {
                rebuilds::watch_what_exists(&self.name(path))
            }
            Reason::Always(Always::FromTheFuture(path)) => rebuilds::reset_time(&self.name(path)),
            Reason::Always(Always::NeverMade(path) | Always::NeverUpdated(path)) => {
                rebuilds::make_target(system, &self.name(path))
            }
            _ if is_generated => rebuilds::write_only_if_changed(system),
            Reason::Always(_) => rebuilds::do_not_force(system),
            _ => return None,
        })
    }

    fn always(&self, always: Always) -> String {
        let (analysis, steps) = (self.examiner.analysis, self.examiner.steps);
        let job =
            analysis.label(analysis.job(steps.main_job(analysis, self.root.steps[0])).process);
        let name = always.path().map_or(String::new(), |path| self.name(path));
        let because = match always {
            Always::Phony(_) => format!("`{name}` is phony"),
            Always::Forced(_) => format!("it depends on `{name}`, which is never up to date"),
            Always::NeverMade(_) => format!("it does not make its output `{name}`"),
            Always::NeverUpdated(_) => format!("it leaves `{name}` older than its inputs"),
            Always::WatchesMissing(_) => {
                format!("it has `rerun-if-changed` on `{name}`, which is missing")
            }
            Always::FromTheFuture(_) => {
                return format!("`{name}` is dated in the future, so it is always new");
            }
            Always::Rewritten(_) => {
                return format!("A `$(shell)` call writes `{name}` anew every time");
            }
            Always::Asked => return "`make -B` runs every rule".to_owned(),
            Always::Test => return "Cargo runs tests every time".to_owned(),
        };
        format!("`{job}` runs every time, as {because}")
    }

    fn changed(&self, path: StrId) -> String {
        let (build, files) = (self.examiner.analysis.build(), &self.examiner.steps.files);
        let modified = files.first_stamp(build, path).and_then(|stamp| stamp.modified);
        let verb = if self.unchanged.contains(&path) { "was touched" } else { "changed" };
        let when = match modified.zip(calendar_time(build, 0)) {
            _ if !files.edits(path).is_empty() => "was written by the build's own tools".to_owned(),
            Some((time, start)) if time > start => format!("{verb} during the build"),
            Some((time, start)) => format!("{verb} {} before the build", age(start.abs_diff(time))),
            None if modified.is_none() => "was removed".to_owned(),
            None => verb.to_owned(),
        };
        format!("`{}` {when}", self.name(path))
    }

    fn what_would_tell(&self) -> Option<String> {
        let build = self.examiner.analysis.build();
        let watched =
            self.examiner.watches.get(&self.root.steps[0]).filter(|it| !it.variables.is_empty());
        let hint = match (self.examiner.earlier.first(), watched) {
            _ if !build.meta.stamps => return None,
            _ if self.decider() == Decider::Other => {
                "What runs them may do so every time.".to_owned()
            }
            (Some(_), _) => "The earlier recording shows no other command or variable.".to_owned(),
            (None, Some(watch)) => {
                let names = Vec::from_iter(
                    watch.variables.iter().map(|&it| build.strings.text(it).into_owned()),
                );
                format!(
                    "A build script watches {}: `--since` an earlier recording compares variables.",
                    quoted(&names)
                )
            }
            (None, None) => {
                "`--since` an earlier recording compares commands and variables.".to_owned()
            }
        };
        Some(format!("No changed input or missing output was found. {hint}"))
    }

    fn decider(&self) -> Decider {
        self.examiner.steps.all[self.root.steps[0]].decider
    }

    fn name(&self, path: StrId) -> String {
        let build = self.examiner.analysis.build();
        relative_path(
            &build.strings.text(build.meta.cwd),
            &self.examiner.steps.files.text(build, path),
        )
    }
}

fn quoted(words: &[String]) -> String {
    let quote = |word: &String| format!("`{}`", shortened(word, MOST_ARGUMENT_CHARS));
    listed(&Vec::from_iter(words.iter().map(quote)), NAMED)
}
