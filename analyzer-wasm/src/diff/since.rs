//! What differs from an earlier build, as far as that can have made jobs run.

use super::flags::{only_in, words};
use super::matching::{pairs, steady};
use crate::analysis::{Analysis, JobId};
use crate::model::{Build, Stamp, Warning};
use crate::rebuild::{Earlier, Files, Project, calendar_time};
use crate::tools::{Role, RuleSource, is_cosmetic_flag, split_words};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;

#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error(
        "it is a build of another project: it ran in {then} and this one in {now}, and they share no file"
    )]
    OtherFolder { then: String, now: String },
    #[error("it is a build of another project: the two share no file")]
    OtherFiles,
    #[error("it is the later of the two")]
    Later,
}

pub fn since(earlier: &Analysis, later: &Analysis) -> Result<Earlier, Mismatch> {
    let (then, now) = (earlier.build(), later.build());
    check_same_project(earlier, later)?;
    if then.meta.unix_time_ns.zip(now.meta.unix_time_ns).is_some_and(|(then, now)| then > now) {
        return Err(Mismatch::Later);
    }
    let mut found = Earlier {
        span: calendar_time(then, 0).zip(calendar_time(then, earlier.wall())),
        ..Earlier::default()
    };
    for pair in pairs(earlier, later) {
        if let (Some(old), Some(new)) = pair {
            found.ran.insert(new);
            found
                .commands
                .extend(changed_arguments((earlier, old), (later, new)).map(|it| (new, it)));
        }
    }
    let has_same_key =
        then.environment.key_id.is_some() && then.environment.key_id == now.environment.key_id;
    if has_same_key {
        found.variables = Some(changed_variables(then, now));
    } else {
        let why = match then.environment.key_id.and(now.environment.key_id) {
            Some(_) => "the two were hashed under different keys, as on two machines",
            None => {
                "one of the two has no hashes: it is older, imported or redacted, or its state folder was not writable"
            }
        };
        let message = format!("Variables and contents were not compared, as {why}.");
        found.warnings.push(Warning { kind: "no_environment", message });
    }
    let files = Files::new(then);
    for path in then.stamps.iter().map(|stamp| stamp.path) {
        if let Some((id, stamp)) =
            now.strings.find(then.strings.bytes(path)).zip(files.first_stamp(then, path))
        {
            found
                .stamps
                .insert(id, Stamp { digest: stamp.digest.filter(|_| has_same_key), ..*stamp });
        }
    }
    Ok(found)
}

/// The times of one checkout's files say nothing of another's.
fn check_same_project(earlier: &Analysis, later: &Analysis) -> Result<(), Mismatch> {
    let (then, now) = (earlier.build(), later.build());
    let folders = earlier.known_text(then.meta.cwd).zip(later.known_text(now.meta.cwd));
    let other_folders = folders.filter(|(then, now)| then != now);
    let have_files = then.meta.file_events && now.meta.file_events;
    if have_files {
        let (project, files) = (Project::new(later), Files::new(now));
        let used = HashSet::from_iter(then.files.path.iter().copied());
        let mut shared =
            used.into_iter().filter_map(|path| now.strings.find(then.strings.bytes(path)));
        let is_own_file = |path| {
            let is_folder = files.first_stamp(now, path).is_some_and(|it| it.is_folder);
            !is_folder && project.holds(&now.strings.text(path))
        };
        if shared.any(is_own_file) {
            return Ok(());
        }
    }
    match other_folders {
        Some((then, now)) => Err(Mismatch::OtherFolder { then: then.into(), now: now.into() }),
        None if have_files => Err(Mismatch::OtherFiles),
        None => Ok(()),
    }
}

fn changed_arguments(old: (&Analysis, JobId), new: (&Analysis, JobId)) -> Option<[Vec<String>; 2]> {
    let difference = |words: fn(&Analysis, JobId) -> Vec<String>| {
        let (before, after) = (words(old.0, old.1), words(new.0, new.1));
        let mut changes = [only_in(&after, &before), only_in(&before, &after)];
        if changes.iter().all(Vec::is_empty) {
            return None;
        }
        let inputs = make_inputs(new.0, new.1);
        for words in &mut changes {
            words.retain(|word| !is_cosmetic_flag(word) && !inputs.contains(word));
        }
        changes.iter().any(|words| !words.is_empty()).then_some(changes)
    };
    difference(own_words).or_else(|| difference(script_words))
}

/// A shell that stands for no one command is compared by its script alone.
fn own_words(analysis: &Analysis, job: JobId) -> Vec<String> {
    let process = analysis.identity(analysis.job(job).process).named_for;
    let is_shell = analysis.identity(process).role == Role::Recipe;
    if is_shell { Vec::new() } else { words(analysis, job) }
}

fn script_words(analysis: &Analysis, job: JobId) -> Vec<String> {
    let first = analysis.build().processes.execs[analysis.job(job).process].first();
    match &analysis.words(first.map_or(&[], |exec| &exec.argv))[..] {
        [_, flag, script] if flag == "-c" => {
            split_words(script).iter().map(|word| steady(analysis, word)).collect()
        }
        _ => Vec::new(),
    }
}

/// Which of them a recipe names depends on which are new, through `$?`.
fn make_inputs(analysis: &Analysis, job: JobId) -> HashSet<String> {
    let Some((book, duty)) = analysis.duty(job) else { return HashSet::default() };
    let is_make = analysis.identity(book.process).tool.rules != Some(RuleSource::NinjaManifest);
    let inputs =
        duty.rule.filter(|_| is_make).into_iter().flat_map(|rule| book.rule(rule).each_input());
    inputs
        .map(|input| steady(analysis, &analysis.build().strings.text(book.name(input.name))))
        .collect()
}

fn changed_variables(then: &Build, now: &Build) -> Vec<String> {
    let by_name = |build: &Build| -> HashMap<String, u64> {
        let variables = build.environment.variables.iter();
        variables.map(|&(name, digest)| (build.strings.text(name).into_owned(), digest)).collect()
    };
    let (then, now) = (by_name(then), by_name(now));
    let names = then.keys().chain(now.keys()).filter(|&name| then.get(name) != now.get(name));
    Vec::from_iter(BTreeSet::from_iter(names.cloned()))
}
