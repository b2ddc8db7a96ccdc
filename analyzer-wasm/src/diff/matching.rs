//! Pairs the jobs of two builds, across checkouts, temporary names and hashes.

use crate::analysis::{Analysis, Category, JobId, JobKind};
use crate::sorting::{Sorting, largest_first};
use crate::tools::{BUILD_SCRIPT, Role, join_path};
use foldhash::HashMap;
use std::collections::VecDeque;

pub(super) type Pair = (Option<JobId>, Option<JobId>);

/// From the strictest to the loosest. Each pairs the jobs that those before it left over. No key
/// is the same for two jobs whose command and output both differ.
const KEYS: &[fn(&Analysis, JobId) -> Option<String>] = &[by_command, by_output, by_place];

/// Every job that is no driver, in a pair of which at least one side is there.
pub(super) fn pairs(before: &Analysis, after: &Analysis) -> Vec<Pair> {
    let (mut old, mut new) = (leaves(before), leaves(after));
    let mut pairs = Vec::with_capacity(new.len());
    for key in KEYS {
        let mut waiting = HashMap::<Option<String>, VecDeque<JobId>>::default();
        old.iter().for_each(|&job| waiting.entry(key(before, job)).or_default().push_back(job));
        new.retain(|&job| {
            let key = key(after, job);
            let partner = key.is_some().then(|| waiting.get_mut(&key)?.pop_front()).flatten();
            pairs.extend(partner.map(|partner| (Some(partner), Some(job))));
            partner.is_none()
        });
        old = waiting.into_values().flatten().collect();
        old.order();
        largest_first(&mut old, |&job| -(before.job(job).span.start as f64));
    }
    // A build system is a job only while it has nothing to do. It did not vanish when it got work.
    old.retain(|&job| !is_idle_driver(before, job));
    new.retain(|&job| !is_idle_driver(after, job));
    pairs.extend(old.into_iter().map(|job| (Some(job), None)));
    pairs.extend(new.into_iter().map(|job| (None, Some(job))));
    pairs
}

fn is_idle_driver(analysis: &Analysis, job: JobId) -> bool {
    let job = analysis.job(job);
    let is_scheduler = analysis.identity(job.process).role == Role::Scheduler;
    is_scheduler && job.kind == JobKind::Leaf && analysis.build().meta.real_processes
}

fn leaves(analysis: &Analysis) -> Vec<JobId> {
    let mut jobs: Vec<JobId> = analysis.leaves().collect();
    largest_first(&mut jobs, |&job| -(analysis.job(job).span.start as f64));
    jobs
}

fn by_command(analysis: &Analysis, job: JobId) -> Option<String> {
    let execs = &analysis.build().processes.execs[analysis.job(job).process];
    let words = execs.first().map_or(Vec::new(), |exec| analysis.words(&exec.argv));
    Some(place(analysis, job) + &steady(analysis, &words.join("\0")))
}

/// A job whose command was edited still makes the same file, also in another profile's folder.
fn by_output(analysis: &Analysis, job: JobId) -> Option<String> {
    let process = analysis.identity(analysis.job(job).process).named_for;
    if analysis.identity(process).tool.compiles_crates
        && let Some(source) = analysis.source(process)
    {
        return Some(label(analysis, job) + &steady(analysis, source));
    }
    if analysis.tool(process) == BUILD_SCRIPT {
        return Some(label(analysis, job));
    }
    Some(steady(analysis, &output(analysis, job)?))
}

/// What it was told to make, or else the last file that it made.
fn output(analysis: &Analysis, job: JobId) -> Option<String> {
    let (build, process) =
        (analysis.build(), analysis.identity(analysis.job(job).process).named_for);
    let builds = matches!(analysis.category(process), Category::Compile | Category::Link);
    let command = analysis.command(process).filter(|_| builds);
    match command.as_ref().and_then(|command| command.after("-o")) {
        Some(path) => Some(join_path(&build.strings.text(build.processes.cwd[process]), path)),
        None => Some(build.strings.text(analysis.last_output(job)?).into()),
    }
}

/// For jobs of which no output is known.
fn by_place(analysis: &Analysis, job: JobId) -> Option<String> {
    output(analysis, job).is_none().then(|| place(analysis, job))
}

fn place(analysis: &Analysis, job: JobId) -> String {
    label(analysis, job) + &steady(analysis, &analysis.directory(analysis.job(job).process))
}

/// A link is the same step whichever linker does it.
fn label(analysis: &Analysis, job: JobId) -> String {
    let job = analysis.job(job);
    let label = analysis.plain_label(job.process);
    let subject = analysis.linker(job.process).and_then(|linker| label.strip_prefix(linker));
    let own_work = if job.kind == JobKind::OwnWork { "own work" } else { "" };
    format!("{}\0{own_work}\0", steady(analysis, subject.unwrap_or(label)))
}

pub(super) fn steady(analysis: &Analysis, text: &str) -> String {
    without_chance(text, &analysis.build().strings.text(analysis.build().meta.cwd))
}

/// Takes out the checkout's folder and whatever looks like a hash or a temporary name.
fn without_chance(text: &str, checkout: &str) -> String {
    let text = if checkout.len() > 1 { text.replace(checkout, ".") } else { text.to_owned() };
    let mut steady = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let is_hash = word.len() >= 8 && has_digit && word.bytes().all(|it| it.is_ascii_hexdigit());
        let is_temporary = word.len() >= 5
            && (["/tmp/", "tmp.", "/.tmp", "cmTC_"].iter().any(|lead| steady.ends_with(lead))
                || word.starts_with("tmp") && word.len() >= 9
                || word.starts_with("build") && steady.ends_with("go-"));
        steady.extend([if is_hash || is_temporary { "*" } else { word }, &piece[word.len()..]]);
    }
    steady
}

#[cfg(test)]
mod tests {
    use super::without_chance;

    #[test]
    fn only_what_differs_by_chance_is_taken_out() {
        let steady = |text| without_chance(text, "/home/a/app");
        assert_eq!(steady("-o /home/a/app/libx-0f3a9c11d2e4b567.rlib"), "-o ./libx-*.rlib");
        assert_eq!(steady("/tmp/ccAb3xQz.s tmp.Qx81LmZa0P"), "/tmp/*.s tmp.*");
        assert_eq!(steady("/x/go-build4120/b001 cmTC_9f3a1"), "/x/go-*/b001 cmTC_*");
        assert_eq!(steady("unit12.c deadbeef sha256.c"), "unit12.c deadbeef sha256.c");
    }
}
