//! Makes each job's label say what it makes, and tells apart the jobs that would share one.

use super::{Duties, Identities, JobId, JobKind, Jobs};
use crate::model::{Build, Column, FileFlags, FileOp, ProcessId, StrId};
use crate::sorting::Sorting;
use crate::text::shortened;
use crate::tools::{Category, Role, file_name, is_hash_flag};
use foldhash::{HashMap, HashSet};
use std::borrow::Cow;

/// Where to look for a word that tells jobs apart, the most telling first.
const CLUES: [Clue; 5] = [source_parts, operand_parts, folder_parts, target_parts, flags];
const MOST_WORDS: usize = 3;
const MOST_WORD_CHARS: usize = 40;

type Clue = for<'a> fn(&Labels<'a>, JobId) -> Vec<Cow<'a, str>>;

struct Labels<'a> {
    build: &'a Build,
    jobs: &'a Jobs,
    identities: &'a Identities,
    duties: &'a Duties,
}

pub(crate) fn improve(build: &Build, jobs: &Jobs, duties: &Duties, identities: &mut Identities) {
    if !build.meta.real_processes {
        return;
    }
    for (job, name, subject) in (Labels { build, jobs, identities, duties }).by_product() {
        identities.of[jobs.all[job].process].label = identities.label(&name, &subject);
    }
    let mut renamed = HashMap::default();
    for (job, words) in (Labels { build, jobs, identities, duties }).telling_words() {
        let identity = identities.of[jobs.all[job].process];
        let label = format!("{} ({})", identities.text(identity.label), words.join(", "));
        renamed.insert((identity.named_for, identity.label), identities.intern(&label));
    }
    // A shell and the command that it stands for keep one label.
    for identity in identities.of.iter_mut().filter(|_| !renamed.is_empty()) {
        identity.label =
            *renamed.get(&(identity.named_for, identity.label)).unwrap_or(&identity.label);
    }
}

impl<'a> Labels<'a> {
    fn named_for(&self, job: JobId) -> ProcessId {
        self.identities.of[self.jobs.all[job].process].named_for
    }

    fn target(&self, job: JobId) -> Option<Cow<'a, str>> {
        let (book, duty) = self.duties.of(self.build, job)?;
        Some(self.build.strings.text(book.target(duty.rule?)))
    }

    /// New labels for the utilities and recipes whose own words do not say what they make.
    fn by_product(&self) -> Vec<(JobId, String, String)> {
        let (redirections, mut labels) = (self.redirections(), Vec::new());
        for job in self.jobs.all.ids().filter(|&job| self.jobs.all[job].kind == JobKind::Leaf) {
            let identity = &self.identities.of[self.named_for(job)];
            let (name, label) = (identity.tool_name, identity.label);
            let [name, label] = [name, label].map(|text| self.identities.text(text));
            if identity.role == Role::Utility && redirections[job] != StrId::EMPTY {
                let output = self.build.strings.text(redirections[job]);
                labels.push((job, label.to_owned(), format!("> {}", file_name(&output))));
            } else if identity.role == Role::Recipe
                && let Some(target) = self.target(job)
                && !label.contains(file_name(&target))
            {
                let text = label.strip_prefix(name).unwrap_or(label);
                labels.push((job, name.to_owned(), format!("{}:{text}", file_name(&target))));
            }
        }
        labels
    }

    /// The file that each job opened as the standard output of the command that it is named for.
    fn redirections(&self) -> Column<JobId, StrId> {
        let files = &self.build.files;
        let mut last_written = Column::filled(StrId::EMPTY, self.jobs.all.len());
        let mut redirections = last_written.clone();
        for event in
            files.op.ids().filter(|&it| matches!(files.op[it], FileOp::Write | FileOp::Stdout))
        {
            let event = files.get(event);
            let job = self.jobs.of_process[event.process];
            let is_output =
                event.process == self.named_for(job) && !event.flags.contains(FileFlags::STDERR);
            if event.op == FileOp::Write && !event.flags.contains(FileFlags::SPECIAL) {
                last_written[job] = event.path;
            } else if event.op == FileOp::Stdout && is_output && event.path == last_written[job] {
                redirections[job] = event.path;
            }
        }
        redirections
    }

    fn telling_words(&self) -> Vec<(JobId, Vec<String>)> {
        let mut by_label = HashMap::<StrId, Vec<JobId>>::default();
        for id in self.jobs.all.ids() {
            let job = &self.jobs.all[id];
            // The build's own command needs no more words, and nor does what stands for its driver.
            let is_new = job.parent.is_some_and(|it| self.named_for(it) != self.named_for(id));
            if job.kind != JobKind::OwnWork && is_new {
                by_label.entry(self.identities.of[job.process].label).or_default().push(id);
            }
        }
        let mut groups = Vec::from_iter(by_label.into_values().filter(|jobs| jobs.len() > 1));
        let mut words = HashMap::<JobId, Vec<String>>::default();
        for _ in 0..MOST_WORDS {
            for group in std::mem::take(&mut groups) {
                let parts = self.best_split(&group);
                if parts.len() == 1 {
                    continue;
                }
                for (word, jobs) in parts {
                    for &job in jobs.iter().filter(|_| !word.is_empty()) {
                        words.entry(job).or_default().push(as_shown(&word));
                    }
                    groups.extend((jobs.len() > 1).then_some(jobs));
                }
            }
        }
        let mut words = Vec::from_iter(words);
        words.order();
        words
    }

    /// By the first clue that tells the most jobs apart. A job with no word of its own has "".
    fn best_split(&self, group: &[JobId]) -> HashMap<Cow<'a, str>, Vec<JobId>> {
        let mut best = HashMap::default();
        for clue in CLUES {
            let split =
                split_by_rarest(group, &Vec::from_iter(group.iter().map(|&it| clue(self, it))));
            if split.len() > best.len() {
                best = split;
            }
            if best.len() == group.len() {
                break;
            }
        }
        best
    }
}

/// Each job goes by the first of its words that the fewest others have.
fn split_by_rarest<'a>(
    group: &[JobId],
    words: &[Vec<Cow<'a, str>>],
) -> HashMap<Cow<'a, str>, Vec<JobId>> {
    let mut counts = HashMap::<&str, usize>::default();
    for own in words {
        for word in HashSet::<&str>::from_iter(own.iter().map(|word| &**word)) {
            *counts.entry(word).or_default() += 1;
        }
    }
    let mut split = HashMap::<_, Vec<JobId>>::default();
    for (&job, own) in group.iter().zip(words) {
        let telling = own.iter().filter(|word| counts[&***word] < group.len());
        let rarest = telling.min_by_key(|word| counts[&***word]);
        split.entry(rarest.cloned().unwrap_or_default()).or_default().push(job);
    }
    split
}

/// A hash, a temporary name, or a part of a path that names nothing.
fn is_by_chance(word: &str) -> bool {
    const PYTHON_RANDOM_LETTERS: usize = 8;
    let is_hash = |run: &str| run.len() >= 8 && run.bytes().any(|byte| byte.is_ascii_digit());
    word.split(|it: char| !it.is_ascii_hexdigit()).any(is_hash)
        || ["tmp.", ".tmp", "cmTC_", "go-build"].iter().any(|start| word.starts_with(start))
        || word.starts_with("tmp") && word.len() == "tmp".len() + PYTHON_RANDOM_LETTERS
        || matches!(word, "" | "." | "..")
}

/// A package's folder, such as `syn-1.0.109`, is shown as its version.
fn as_shown(word: &str) -> String {
    let is_version = |text: &str| {
        let numbers = text.split(['.', '-', '+']).take_while(|it| it.parse::<u32>().is_ok());
        numbers.count() >= 3
    };
    let mut endings = word.match_indices('-').map(|(at, _)| &word[at + 1..]);
    shortened(endings.find(|ending| is_version(ending)).unwrap_or(word), MOST_WORD_CHARS).into()
}

/// The innermost first.
fn parts_of<'a>(text: Cow<'a, str>, separators: &[char]) -> Vec<Cow<'a, str>> {
    match text {
        Cow::Borrowed(text) => text.rsplit(separators).map(Cow::Borrowed).collect(),
        Cow::Owned(text) => text.rsplit(separators).map(|it| it.to_owned().into()).collect(),
    }
}

fn steady(mut words: Vec<Cow<'_, str>>) -> Vec<Cow<'_, str>> {
    words.retain(|word| !is_by_chance(word));
    words
}

fn source_parts<'a>(labels: &Labels<'a>, job: JobId) -> Vec<Cow<'a, str>> {
    let source = labels.identities.of[labels.named_for(job)].source;
    steady(parts_of(labels.identities.text(source).into(), &['/']))
}

/// An address or an assignment may hold a secret, which a label would spread.
fn operand_parts<'a>(labels: &Labels<'a>, job: JobId) -> Vec<Cow<'a, str>> {
    let Some(command) = labels.identities.command(labels.build, labels.named_for(job)) else {
        return Vec::new();
    };
    let is_plain = |word: &Cow<str>| !word.starts_with('-') && !word.contains(['=', ':', '@']);
    let operands = command.args.into_iter().filter(is_plain);
    steady(operands.flat_map(|word| parts_of(word, &['/', ' ', '\n'])).collect())
}

fn folder_parts<'a>(labels: &Labels<'a>, job: JobId) -> Vec<Cow<'a, str>> {
    let folder = labels.build.processes.cwd[labels.named_for(job)];
    steady(parts_of(labels.build.strings.text(folder), &['/']))
}

fn target_parts<'a>(labels: &Labels<'a>, job: JobId) -> Vec<Cow<'a, str>> {
    labels.target(job).map_or(Vec::new(), |target| parts_of(target, &['/']))
}

/// A definition's value may be a secret. So may any value or short flag of a tool that we do not know.
fn flags<'a>(labels: &Labels<'a>, job: JobId) -> Vec<Cow<'a, str>> {
    let process = labels.named_for(job);
    let compiles = labels.identities.of[process].category == Category::Compile;
    let command = labels.identities.command(labels.build, process);
    let mut flags = command.map_or(Vec::new(), |command| command.args);
    flags.retain(|flag| match compiles {
        true => {
            !(flag.starts_with("-D") && flag.contains('=')
                || flag.contains('/')
                || is_hash_flag(flag))
        }
        false => {
            flag.starts_with("--") && flag.chars().all(|it| it == '-' || it.is_ascii_lowercase())
        }
    });
    steady(flags)
}
