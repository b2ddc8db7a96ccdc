//! One source file or crate compiled more than once, with different flags or in different versions.

use super::{Context, Draft, Finding, Relief};
use crate::analysis::Analysis;
use crate::model::{FileEventId, Nanos, ProcessId, StrId};
use crate::sorting::largest_first;
use crate::text::{counted, duration, listed};
use crate::tools::fixes::cargo::Repeat;
use crate::tools::fixes::order::compile_once;
use crate::tools::fixes::target_of;
use crate::tools::{Fix, LIBTOOL, Role, crate_identity};
use foldhash::HashMap;
use std::borrow::Cow;

const EXAMPLES: usize = 4;
const FLAGS_NAMED: usize = 4;

/// Each has a fix, and so a finding, of its own.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Targets,
    Libtool,
    Crate(Repeat),
}

struct Group<'a> {
    name: &'a str,
    reason: Reason,
    /// The costliest first, which is the one to keep.
    runs: Vec<ProcessId>,
    waste: f64,
}

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let compiles = compiles_by_source(context.analysis);
    let time = |&run: &ProcessId| context.analysis.lifetime(run).duration();
    if !context.is_worthwhile(compiles.values().flatten().map(time).sum()) {
        return Vec::new();
    }
    let mut groups = Vec::new();
    for ((is_crate, name), runs) in &compiles {
        groups.extend(Group::new(context, name, runs, *is_crate));
    }
    // The order of a hash table must not settle ties.
    largest_first(&mut groups, |group| -f64::from(group.runs[0].0));
    largest_first(&mut groups, |group| group.waste);
    let mut findings = Vec::new();
    while let Some(reason) = groups.first().map(|group| group.reason) {
        let alike = Vec::from_iter(groups.extract_if(.., |group| group.reason == reason));
        findings.extend(finding(context, &alike));
    }
    findings
}

/// Those that were compiled more than once, each with whether it is a crate.
fn compiles_by_source(analysis: &Analysis) -> HashMap<(bool, Cow<'_, str>), Vec<ProcessId>> {
    let processes = &analysis.build().processes;
    let compiles_itself =
        |process| analysis.source(process).is_some() && !analysis.is_stand_in(process);
    let mut compiles = HashMap::<_, Vec<ProcessId>>::default();
    for process in processes.ids() {
        let Some(source) = analysis.source(process) else { continue };
        if !compiles_itself(process) || processes.parent[process].is_some_and(compiles_itself) {
            continue;
        }
        let key = match analysis.crate_command(process) {
            // A library's tests are another program, built from the same root on purpose.
            Some(command) if command.has("--test") => continue,
            // A build script asks the compiler what it supports, under its own crate's name.
            Some(_) if is_run_by_host(analysis, process) => continue,
            Some(command) => (true, crate_identity(&command).unwrap_or(source).to_owned().into()),
            None => (false, source.into()),
        };
        compiles.entry(key).or_default().push(process);
    }
    compiles.retain(|_, runs| runs.len() > 1);
    compiles
}

fn is_run_by_host(analysis: &Analysis, process: ProcessId) -> bool {
    let parent = analysis.build().processes.parent[process];
    parent.is_some_and(|parent| analysis.identity(parent).role == Role::Host)
}

impl<'a> Group<'a> {
    fn new(context: &Context, name: &'a str, runs: &[ProcessId], is_crate: bool) -> Option<Self> {
        let analysis = context.analysis;
        // A probe such as `conftest.c` is rewritten each time, and an identical command is
        // another finding.
        let content = content_of(analysis, *runs.last()?);
        let mut commands = foldhash::HashSet::default();
        let mut runs = runs.to_vec();
        runs.retain(|&run| {
            let exec = &analysis.build().processes.execs[run][0];
            content_of(analysis, run) == content && commands.insert((&exec.argv, exec.cwd))
        });
        largest_first(&mut runs, |&run| context.work(run));
        let [kept, other, ..] = runs[..] else { return None };
        let parent = |run| analysis.build().processes.parent[run];
        let is_libtool = parent(kept) == parent(other)
            && parent(kept).is_some_and(|it| analysis.tool(it) == LIBTOOL);
        let reason = match is_crate {
            true => Reason::Crate(why_repeated(analysis, kept, other)),
            false if is_libtool => Reason::Libtool,
            false => Reason::Targets,
        };
        // Which run a fix keeps is not known, so each counts as the average.
        let mean = runs.iter().map(|&run| context.work(run)).sum::<f64>() / runs.len() as f64;
        let waste = match reason {
            Reason::Crate(_) => runs[1..].iter().map(|&run| context.work(run)).sum(),
            _ => mean * (runs.len() - 1) as f64,
        };
        Some(Self { name, reason, runs, waste })
    }

    fn reliefs(&self, context: &Context) -> impl Iterator<Item = Relief> {
        let repeats = &self.runs[1..];
        let scale = self.waste / repeats.iter().map(|&run| context.work(run)).sum::<f64>().max(1.0);
        repeats.iter().map(move |&run| (run, context.work(run) * scale))
    }
}

fn why_repeated(analysis: &Analysis, one: ProcessId, other: ProcessId) -> Repeat {
    let only_checks = |run| {
        analysis
            .command(run)
            .is_some_and(|it| it.value("--emit").is_some_and(|it| !it.contains("link")))
    };
    let cargo = |run| analysis.job(analysis.job_of(run)).parent;
    if analysis.source(one) != analysis.source(other) {
        Repeat::Versions
    } else if cargo(one) == cargo(other) {
        Repeat::HostAndTarget
    } else if only_checks(one) != only_checks(other) {
        Repeat::CheckedAndBuilt
    } else {
        Repeat::OtherRun
    }
}

/// The write that made the source, if this build made it.
fn content_of(analysis: &Analysis, compile: ProcessId) -> Option<FileEventId> {
    let build = analysis.build();
    let path: StrId = build.strings.find(analysis.source(compile)?.as_bytes())?;
    let events = analysis.events_of_path(path);
    let end = build.processes.end[compile];
    let earlier = &events[..events.partition_point(|&event| build.files.time[event] <= end)];
    analysis.producer(*earlier.last()?)
}

fn finding(context: &Context, groups: &[Group]) -> Option<Finding> {
    let reliefs = Vec::from_iter(groups.iter().flat_map(|group| group.reliefs(context)));
    context.finding(context.saving_from(&reliefs), || {
        let first = &groups[0];
        let name =
            |group: &Group| format!("`{}`", short_name(context.analysis.relative(group.name)));
        let times = |group: &Group| match group.runs.len() {
            2 => "twice".to_owned(),
            count => format!("{count} times"),
        };
        let (noun, how) = match first.reason {
            Reason::Crate(repeat) => ("other crate", format!(", {}", repeat.in_words())),
            _ => ("other source", String::new()),
        };
        let others = match groups.len() - 1 {
            0 => String::new(),
            count => format!(", and {} more than once", counted(count, noun)),
        };
        let example = |group: &Group| {
            format!(
                "{} {}: {} of CPU time to spare.",
                name(group),
                times(group),
                duration(group.waste as Nanos)
            )
        };
        let mut evidence = Vec::from_iter(groups.iter().take(EXAMPLES).map(example));
        evidence.extend(flags_in_words(context.analysis, first));
        Draft {
            kind: "compiled_twice",
            summary: format!("{} was compiled {}{how}{others}.", name(first), times(first)),
            evidence,
            fix: fix(context, first),
            processes: groups.iter().flat_map(|group| &group.runs).copied().collect(),
        }
    })
}

/// Outside the build's folder, a source's own folder is enough to know it by.
fn short_name(path: &str) -> &str {
    let cut = path.rmatch_indices('/').nth(1).filter(|_| path.starts_with('/'));
    cut.map_or(path, |(slash, _)| &path[slash + 1..])
}

/// Objects can be shared as they are only if no flag that shapes them differs.
fn flags_in_words(analysis: &Analysis, group: &Group) -> Option<String> {
    let shapes_code = |word: &String| {
        ["-D", "-U", "-O", "-f", "-m", "-g", "-std", "feature=", "opt-level="]
            .iter()
            .any(|it| word.starts_with(it))
    };
    let flags = |run| Vec::from_iter(analysis.expanded_argv(run).into_iter().filter(shapes_code));
    let (one, other) = (flags(group.runs[0]), flags(group.runs[1]));
    let differing = one.iter().chain(&other).filter(|it| !(one.contains(it) && other.contains(it)));
    match Vec::from_iter(differing.map(|flag| format!("`{flag}`"))) {
        _ if group.reason == Reason::Crate(Repeat::Versions) => None,
        none if none.is_empty() => {
            Some("The first one's compiles had the same definitions and options.".to_owned())
        }
        some => Some(format!("The first one's compiles differ in {}.", listed(&some, FLAGS_NAMED))),
    }
}

fn fix(context: &Context, group: &Group) -> Fix {
    if let Reason::Crate(repeat) = group.reason {
        return repeat.fix(group.name);
    }
    let analysis = context.analysis;
    let mut runs = group.runs.clone();
    largest_first(&mut runs, |&run| -(analysis.lifetime(run).start as f64));
    let commands = Vec::from_iter(runs.iter().filter_map(|&run| analysis.command(run)));
    let targets = Vec::from_iter(commands.iter().filter_map(|it| target_of(it.after("-o")?)));
    compile_once(
        context.analysis.system(analysis.job_of(runs[0])),
        &targets,
        group.reason == Reason::Libtool,
    )
}
