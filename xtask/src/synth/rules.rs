//! The rules of the planned jobs, and the times of their files.

use super::plan::{Job, Kind};
use super::processes::{DRIVER, PROJECT};
use buildprof_proto::{Duty, Input, InputKind, Moment, Record, Rule, Rules, Stamp};

pub const START_UNIX_NS: i64 = 1_800_000_000_000_000_000;
const HOUR_NS: i64 = 3_600_000_000_000;

pub fn of(jobs: &[Job], top_processes: &[u32]) -> Record<'static> {
    let mut rules = Rules { process: DRIVER, folder: Some(PROJECT.into()), ..Rules::default() };
    rules.names.extend(jobs.iter().map(|job| job.output.clone().into_bytes()));
    for ((number, job), &process) in (0..).zip(jobs).zip(top_processes) {
        let mut add_name = |name: &str| {
            rules.names.push(name.into());
            rules.names.len() as u32 - 1
        };
        let source = job.source.as_deref().map(&mut add_name);
        let compiles = job.kind == Kind::Compile;
        let depfile = compiles.then(|| add_name(&format!("{}.d", job.output)));
        let of_made = if compiles { InputKind::OrderOnly } else { InputKind::Explicit };
        let made = job.inputs.iter().map(|&input| (input as u32, of_made));
        let inputs = source.map(|name| (name, InputKind::Explicit)).into_iter().chain(made);
        let inputs = inputs.map(|(name, kind)| Input { name, kind, waits: false }.pack()).collect();
        rules.rules.push(Rule { targets: vec![number], inputs, depfile, ..Rule::default() });
        rules.duties.push(Duty { process, rule: Some(number), ..Duty::default() });
    }
    Record::Rules(rules)
}

pub fn stamps(jobs: &[Job], headers: impl Iterator<Item = String>) -> Record<'static> {
    let stamp = |path: &str, moment: Moment, hours_old: i64| Stamp {
        path: format!("{PROJECT}/{path}").into(),
        moment: moment.into(),
        modified_unix_ns: Some(START_UNIX_NS - hours_old * HOUR_NS),
        ..Stamp::default()
    };
    let mut stamps = Vec::from_iter(headers.map(|header| stamp(&header, Moment::FirstUse, 3)));
    for job in jobs {
        stamps.push(stamp(&job.output, Moment::BeforeChange, 2));
        stamps.extend(job.source.as_deref().map(|source| stamp(source, Moment::FirstUse, 1)));
    }
    Record::Stamps(stamps)
}
