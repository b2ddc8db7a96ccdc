//! Headers that many compiles each parse again.

mod inclusions;
mod shared;
mod tally;

use super::{Context, Draft, Finding};
use crate::model::Nanos;
use crate::sorting::largest_first;
use crate::text::{counted, duration, listed};
use crate::tools::fixes::System;
use crate::tools::fixes::headers::{Plan, precompile};
use crate::tools::{CPP, language_of};
use inclusions::Inclusions;
use shared::Shared;

const MOST_TARGETS: usize = 8;
const EXAMPLES: usize = 3;
const ESTIMATED: &str = "The times are estimated from when each header was opened. To measure them, \
    record with Clang and `--compiler-traces`, or compile one file with `-ftime-report`.";

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let Some(inclusions) = Inclusions::of(context) else { return Vec::new() };
    let mut groups = shared::groups(context, &inclusions);
    largest_first(&mut groups, Shared::gain);
    let Some(first) = groups.first() else { return Vec::new() };
    let system = context.analysis.system(context.analysis.job_of(first.reliefs[0].0));
    // Only CMake's fix can give each target a list of its own.
    groups.truncate(if system.is_cmake() || system == System::Meson { MOST_TARGETS } else { 1 });

    let mut reliefs = Vec::new();
    for group in &groups {
        reliefs.extend(&group.reliefs);
    }
    // The first header holds up every core. Other jobs fill the time of the later ones.
    let cores = context.analysis.build().cores_at_hand().unwrap_or(1) as usize;
    let start = |group: &&Shared| context.analysis.lifetime(group.reliefs[0].0).start;
    let earliest = groups.iter().min_by_key(start).map(|group| group.reliefs[0].0);
    for group in &groups {
        let held_up = if Some(group.reliefs[0].0) == earliest { cores } else { 1 };
        reliefs.extend(group.reliefs.iter().take(held_up).map(|&(it, _)| (it, -group.cost)));
    }
    let finding = context
        .finding(context.saving_from(&reliefs), || draft(context, &inclusions, &groups, system));
    Vec::from_iter(
        finding.map(|it| if inclusions.is_measured { it } else { it.with_caveat(ESTIMATED) }),
    )
}

fn draft(context: &Context, inclusions: &Inclusions, groups: &[Shared], system: System) -> Draft {
    let (analysis, first) = (context.analysis, &groups[0]);
    let mut costliest = first.headers.clone();
    largest_first(&mut costliest, |header| header.time);
    let name = |header| format!("`{}`", inclusions.short_name(header));
    let mut evidence = Vec::new();
    for header in costliest.iter().take(EXAMPLES) {
        let source = context.label(analysis.job(analysis.job_of(header.example.0)).process);
        let how = if inclusions.is_measured { "through" } else { "after" };
        let chain = match Vec::from_iter(header.example.1.iter().map(|&it| name(it))).join(" > ") {
            none if none.is_empty() => none,
            chain => format!(" {how} {chain}"),
        };
        let (time, users) = (duration(header.time as Nanos), counted(header.users, "compile"));
        evidence.push(format!(
            "{}: {time} in {users}. It comes into {source}{chain}.",
            name(header.id)
        ));
    }
    let cost: f64 = groups.iter().map(|group| group.cost).sum();
    evidence.push(format!("The gain allows {} for precompiling.", duration(cost as Nanos)));

    let compiles = Vec::from_iter(groups.iter().flat_map(|group| &group.reliefs));
    let plans = groups.iter().map(|group| Plan {
        target: group.target.clone(),
        headers: group
            .headers
            .iter()
            .map(|header| inclusions.spelling(analysis, header.id))
            .collect(),
        is_cpp: group.is_cpp,
    });
    let is_cpp = |process| Some(language_of(analysis.source(process)?)? == CPP);
    let has_other_language =
        analysis.build().processes.ids().any(|it| is_cpp(it) == Some(!first.is_cpp));
    Draft {
        kind: "heavy_header",
        summary: format!(
            "{} spent {} parsing the same headers, most of all {}.",
            counted(compiles.len(), "compile"),
            duration(compiles.iter().map(|it| it.1).sum::<f64>() as Nanos),
            listed(
                &Vec::from_iter(costliest.iter().take(EXAMPLES).map(|it| name(it.id))),
                EXAMPLES
            ),
        ),
        evidence,
        fix: precompile(system, &Vec::from_iter(plans), has_other_language),
        processes: compiles.iter().map(|it| it.0).collect(),
    }
}
