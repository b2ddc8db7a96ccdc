//! The order that Cargo keeps and no file shows.

use super::{Cause, Dependencies};
use crate::analysis::structure::{JobId, Structure};
use crate::model::{Nanos, StrId};
use crate::tools::{BUILD_SCRIPT, Role, package_folders, runs_tests};
use foldhash::HashMap;
use std::collections::BTreeMap;

pub(super) fn add(structure: Structure, found: &mut Dependencies) {
    follow_build_scripts(structure, found);
    let cargo = structure.identities.names.find(b"cargo");
    for driver in structure.jobs.families().flatten() {
        if Some(structure.identity(driver).tool_name) == cargo {
            follow_tests(structure, structure.jobs.children(Some(driver)), found);
        }
    }
}

/// Test programs run one at a time, once all is compiled.
fn follow_tests(structure: Structure, family: &[JobId], found: &mut Dependencies) {
    let mut earlier = Vec::new();
    for &job in family {
        let command =
            structure.identities.command(structure.build, structure.jobs.all[job].process);
        if command.is_some_and(|command| runs_tests(&command)) {
            for from in earlier.drain(..) {
                found.add_if_obeyed(structure, from, job, Cause::TestRun);
            }
        }
        earlier.push(job);
    }
}

/// A package is compiled after its build script, whose output Cargo reads from a pipe.
fn follow_build_scripts(structure: Structure, found: &mut Dependencies) {
    let Structure { build, identities, jobs, .. } = structure;
    let Some(build_script) = identities.names.find(BUILD_SCRIPT.as_bytes()) else { return };
    for driver in jobs.families().flatten() {
        if structure.identity(driver).role != Role::Scheduler {
            continue;
        }
        // A package that is built for several targets has several runs, here by their ends.
        let mut scripts = HashMap::<_, BTreeMap<Nanos, JobId>>::default();
        for &job in jobs.children(Some(driver)) {
            let (identity, span) = (structure.identity(job), structure.span(job));
            if identity.tool_name == build_script {
                let folder = build.strings.text(build.processes.cwd[jobs.all[job].process]);
                scripts.entry(folder).or_default().insert(span.end, job);
            } else if identity.source != StrId::EMPTY {
                let source = identities.text(identity.source);
                let has_manifest =
                    |it: &str| build.strings.find(format!("{it}/Cargo.toml").as_bytes()).is_some();
                let mut folders = package_folders(source, has_manifest).into_iter();
                let Some(runs) = folders.find_map(|folder| scripts.get(folder)) else { continue };
                if let Some((_, &script)) = runs.range(..=span.start).next_back() {
                    found.add(structure, script, job, Cause::BuildScript);
                }
            }
        }
    }
}
