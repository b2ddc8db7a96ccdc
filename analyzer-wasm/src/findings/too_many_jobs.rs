//! More jobs at once than the cores or the memory could carry.

use super::{Context, Draft, Finding};
use crate::analysis::{Change, Pool, PoolId};
use crate::model::{Nanos, ProcessId};
use crate::sorting::Sorting;
use crate::text::{bytes, counted, duration};
use crate::tools::Fix;
use std::cmp::Reverse;

/// Build tools default to a few more jobs than cores, to cover waits.
const SPARE_JOBS: u32 = 2;
/// Beyond this share of the memory the kernel evicts files that the build still needs.
const MEMORY_FULL: f64 = 0.9;

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let pools = context.analysis.pools();
    let widest = pools.ids().max_by_key(|&id| (pools[id].peak, pools[id].owner.is_some()));
    let found = widest
        .zip(context.analysis.build().cores_at_hand())
        .map(|(id, cores)| [for_cores(context, id, cores), for_memory(context, &pools[id], cores)]);
    found.into_iter().flatten().flatten().collect()
}

fn limit(pool: &Pool, jobs: u32, more: &str) -> Fix {
    match pool.slots.map(|slots| format!("{}{jobs}", slots.flag)) {
        Some(flag) => Fix::new(format!("Run it with `{flag}`, {more}.")).with(flag),
        None => Fix::new(format!("Run at most {} at once, {more}.", counted(jobs as usize, "job"))),
    }
}

/// Jobs that share a core slow one another, and among them the ones that others wait for.
fn for_cores(context: &Context, id: PoolId, cores: u32) -> Option<Finding> {
    let (analysis, pool) = (context.analysis, &context.analysis.pools()[id]);
    let driver = analysis.job(pool.owner?);
    if pool.peak <= (cores.saturating_add(SPARE_JOBS)).max(cores.saturating_mul(3) / 2) {
        return None;
    }
    let saving = analysis.saving(vec![Change::Slots(id, cores), Change::LongestChainFirst]);
    context.finding_in_graph(saving, || Draft {
        kind: "too_many_jobs",
        summary: format!(
            "{} ran too many jobs at once: up to {} on {}.",
            context.label(driver.process),
            pool.peak,
            counted(cores as usize, "core"),
        ),
        evidence: vec![format!(
            "The critical path needs {}, but its steps shared their cores with other jobs.",
            duration(analysis.critical_duration())
        )],
        fix: limit(pool, cores, "with the longest chain listed first"),
        processes: vec![driver.process],
    })
}

/// While memory is full, jobs that could run leave the cores idle.
fn for_memory(context: &Context, pool: &Pool, cores: u32) -> Option<Finding> {
    let analysis = context.analysis;
    let installed = analysis.build().meta.memory_bytes?;
    let full = MEMORY_FULL * installed as f64;
    let processes = &analysis.build().processes;
    let peak = |process| processes.usage.get(process).max_rss_bytes;
    let all_peaks: f64 = processes.ids().filter_map(peak).map(|it| it as f64).sum();
    if all_peaks < full || pool.peak < 2 {
        return None;
    }
    let (mut full_for, mut stalled) = (0, 0.0);
    for (span, _) in analysis.memory().stretches().filter(|&(_, resident)| resident >= full) {
        let runnable = analysis.concurrency().mean(span).clamp(1.0, cores.max(1).into());
        full_for += span.duration();
        stalled += span.duration() as f64 * (1.0 - analysis.busy_cores().mean(span) / runnable);
    }
    context.finding(stalled, || {
        let mut largest: Vec<ProcessId> = processes.ids().collect();
        largest.order_by_key(|&process| Reverse(peak(process)));
        largest.truncate(pool.peak as usize);
        let most = peak(largest[0]).unwrap_or(0);
        let fitting = analysis.fit_in_memory(installed, None).and_then(|fit| fit.jobs);
        let fitting = fitting.unwrap_or(u32::MAX).clamp(1, pool.peak - 1);
        Draft {
            kind: "out_of_memory",
            summary: format!(
                "Too many jobs for the memory: up to {} took {} of {}.",
                pool.peak,
                bytes(analysis.memory().peak() as u64),
                bytes(installed),
            ),
            evidence: vec![
                format!(
                    "Memory was full for {}, of which the cores idled for {}.",
                    duration(full_for),
                    duration(stalled as Nanos)
                ),
                format!("{} alone took {}.", context.label(largest[0]), bytes(most)),
            ],
            fix: limit(pool, fitting, "or keep the largest jobs apart"),
            processes: largest,
        }
    })
}
