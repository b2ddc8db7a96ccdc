//! A driver that ran fewer jobs at once than there were cores, most often for want of `-j`.

use super::{Context, Draft, Finding};
use crate::analysis::{Analysis, Category, Change, JobId, PoolId};
use crate::model::Nanos;
use crate::sorting::Sorting;
use crate::text::{counted, duration};
use crate::tools::{Fix, Role, runs_workspaces_in_turn};

/// Each candidate costs a replay of the whole build.
const MOST_CANDIDATES: usize = 3;

pub(super) fn find(context: &Context) -> Vec<Finding> {
    let analysis = context.analysis;
    let meta = &analysis.build().meta;
    let cores = context.analysis.build().cores_at_hand().unwrap_or(2);
    let pools = analysis.pools();
    let mut candidates: Vec<(PoolId, JobId)> = (pools.ids())
        .filter_map(|id| Some((id, pools[id].owner?)))
        .filter(|&(id, driver)| {
            let is_narrow = match pools[id].is_script {
                true => {
                    pools[id].peak == 1
                        && (runs_workspaces(analysis, driver) || compiles_in_turn(context, driver))
                }
                false => pools[id].capacity < cores,
            };
            // Without files or rules, nothing shows which of the jobs could have run side by side.
            let has_rules = !pools[id].is_script && !analysis.rests_on_guess(driver);
            (meta.file_events || has_rules)
                && is_narrow
                && context.is_worthwhile(analysis.job(driver).span.duration())
        })
        .collect();
    candidates.order_by_key(|&(_, driver)| std::cmp::Reverse(analysis.job(driver).span.duration()));
    let unexamined = candidates.len().saturating_sub(MOST_CANDIDATES);
    candidates.truncate(MOST_CANDIDATES);
    let widened =
        candidates.into_iter().filter_map(|(id, driver)| widen(context, id, driver, cores));
    let mut findings: Vec<Finding> = widened.collect();
    super::mention_rest(&mut findings, unexamined, "more driver");
    findings
}

fn runs_workspaces(analysis: &Analysis, driver: JobId) -> bool {
    analysis.command(analysis.job(driver).process).is_some_and(|it| runs_workspaces_in_turn(&it))
}

fn compiles_in_turn(context: &Context, script: JobId) -> bool {
    let analysis = context.analysis;
    let jobs = analysis.jobs_of(script).iter().map(|&job| analysis.job(job));
    let compiles = jobs.filter(|job| analysis.category(job.process) == Category::Compile);
    let times = compiles.map(|job| job.span.duration());
    let (sum, longest) = times.fold((0, 0), |(sum, longest), it| (sum + it, it.max(longest)));
    let role = analysis.identity(analysis.job(script).process).role;
    let is_project_script = matches!(role, Role::Script | Role::Recipe | Role::Unknown);
    is_project_script && context.is_worthwhile(sum - longest)
}

fn widen(context: &Context, id: PoolId, driver: JobId, cores: u32) -> Option<Finding> {
    let (analysis, pool) = (context.analysis, &context.analysis.pools()[id]);
    let mut changes = vec![Change::Slots(id, cores)];
    if pool.is_script {
        changes.push(Change::Unordered(driver));
    }
    let saving = analysis.saving(changes);
    context.finding_in_graph(saving, || {
        let job = analysis.job(driver);
        let label = context.label(job.process);
        let is_serial = pool.is_script || pool.capacity == 1;
        let how = match is_serial {
            true => "serially, one at a time".to_owned(),
            false => format!("at most {} at a time", pool.capacity),
        };
        let predicted = duration((analysis.wall() as f64 - saving).max(0.0) as Nanos);
        let replay = format!(
            "With {} at once the build would take about {predicted}.",
            counted(cores as usize, "job")
        );
        Draft {
            kind: if is_serial { "serial_driver" } else { "too_few_jobs" },
            summary: format!(
                "{label} ran its jobs {how}, though many do not depend on one another."
            ),
            evidence: context.core_use(job.span).into_iter().chain([replay]).collect(),
            fix: match pool.slots.map(|slots| format!("{}{cores}", slots.flag)) {
                Some(flag) => Fix::new(format!("Run it with `{flag}`.")).with(flag),
                None if runs_workspaces(analysis, driver) => Fix::new(
                    "npm runs workspaces in turn. Use a runner that starts each once those that it \
                     needs are built, such as Turborepo or `pnpm -r run`.",
                ),
                None if pool.is_script => {
                    Fix::new("Run them side by side, with `xargs -P`, `make -j` or Ninja.")
                }
                None => Fix::new(format!(
                    "Let it run {cores} jobs at once, as `-j{cores}` does for make."
                )),
            },
            processes: vec![job.process],
        }
    })
}
