//! What debug information costs a Cargo build, in rustc and in its links.

use super::{Context, Draft, Finding, Relief};
use crate::analysis::Category;
use crate::model::Nanos;
use crate::text::{counted, duration};
use crate::tools::fixes::cargo::no_debug_info;
use crate::tools::{Command, codegen_option, is_optimised};

const SHARE_OF_LINK: f64 = 0.5;
const ESTIMATED: &str = "The gain is estimated from the share that it takes in other projects.";

/// Its share of rustc's CPU time. `cargo xtask bench advice` checks these.
fn share_of_compile(command: &Command) -> Option<f64> {
    let makes_code = command.value("--emit").is_none_or(|kinds| kinds.contains("link"));
    let level = codegen_option(command, "debuginfo").filter(|_| makes_code)?;
    match (level, is_optimised(command)) {
        ("2" | "full", false) => Some(0.225),
        ("2" | "full", true) => Some(0.25),
        ("1" | "limited", true) => Some(0.12),
        _ => None,
    }
}

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let (mut compiles, mut links) = (Vec::<Relief>::new(), Vec::<Relief>::new());
    for process in analysis.build().processes.ids() {
        let Some(share) = analysis.crate_command(process).as_ref().and_then(share_of_compile)
        else {
            continue;
        };
        // A cache's client has the command of the compile that it stands for.
        if analysis.children(process).iter().any(|&it| analysis.crate_command(it).is_some()) {
            continue;
        }
        compiles.push((process, share * context.own_work(process)));
        let linkers = analysis
            .children(process)
            .iter()
            .filter(|&&it| analysis.category(it) == Category::Link);
        links.extend(linkers.map(|&it| (it, SHARE_OF_LINK * context.work(it))));
    }
    let Some(command) = compiles.last().and_then(|it| analysis.command(it.0)) else {
        return Vec::new();
    };
    let finding = context.finding(context.saving_from(&[&compiles[..], &links].concat()), || {
        let total = |reliefs: &[Relief]| duration(reliefs.iter().map(|it| it.1).sum::<f64>() as Nanos);
        let level = codegen_option(&command, "debuginfo").unwrap_or_default();
        let mut evidence = vec![format!("It is about {} of rustc's CPU time.", total(&compiles))];
        if !links.is_empty() {
            evidence.push(format!("Copying it is about {} of {}.", total(&links), counted(links.len(), "link")));
        }
        Draft {
            kind: "debug_info",
            summary: format!(
                "{} had debug information (`-C debuginfo={level}`), which takes time to make and to link.",
                counted(compiles.len(), "crate")
            ),
            evidence,
            fix: no_debug_info(&command),
            processes: compiles.iter().map(|it| it.0).collect(),
        }
    });
    Vec::from_iter(finding.map(|it| it.with_caveat(ESTIMATED)))
}
