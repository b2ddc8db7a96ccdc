//! The thread that parses tools' traces, so that a large one holds up no other job.

use crate::record::tracer::journal::{Entry, Journal, notice};
use crate::self_profile;
use buildprof_analyzer::phases::{self, Profile};
use buildprof_proto::{NoticeKind, Phase};
use std::panic::catch_unwind;
use std::{fs::File, io::Read, sync::mpsc::Receiver};

/// Allows for a tool's coarser clock when telling its trace from one left by an earlier build.
const CLOCK_SLACK_NS: u64 = 100_000_000;

pub struct Job {
    pub process: u32,
    pub start_ns: u64,
    pub crop: Crop,
}

pub enum Crop {
    TimeTrace(File),
    SelfProfile(File),
    MoldTable(Vec<u8>),
}

pub fn run(jobs: &Receiver<Job>, mut journal: Journal) {
    for Job { process, start_ns, crop } in jobs {
        match catch_unwind(|| parse(crop))
            .unwrap_or_else(|_| Err(anyhow::anyhow!("a bug in buildprof")))
        {
            Ok(Some(profile)) => write(&mut journal, process, start_ns, &profile),
            Ok(None) => {}
            Err(error) => {
                let detail = format!("its trace could not be read: {error}");
                journal
                    .record(start_ns, notice(NoticeKind::CompilerUntraced, Some(process), &detail));
            }
        }
        journal.send();
    }
}

fn parse(crop: Crop) -> anyhow::Result<Option<Profile>> {
    let read = |mut file: File| {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    Ok(match crop {
        Crop::TimeTrace(file) => Some(phases::read_time_trace(&read(file)?)?),
        Crop::SelfProfile(file) => Some(self_profile::read(read(file)?)?),
        Crop::MoldTable(table) => phases::read_mold_table(&table).map(|(profile, _)| profile),
    })
}

fn write(journal: &mut Journal, process: u32, start_ns: u64, profile: &Profile) {
    let start_unix_ns = journal.clock.zero_unix_ns + start_ns;
    let origin_unix_ns = profile.origin_unix_ns.unwrap_or(start_unix_ns);
    if origin_unix_ns + CLOCK_SLACK_NS < start_unix_ns {
        return;
    }
    // The calendar may have been set since the recording began; no phase can lie in the future.
    let latest_ns = journal.clock.now_ns().saturating_sub(profile.duration());
    let origin_ns =
        (origin_unix_ns.saturating_sub(journal.clock.zero_unix_ns)).min(latest_ns).max(start_ns);
    for (offset_ns, phase) in profile.phases(process) {
        let texts = [phase.name.to_vec(), phase.detail.to_vec()];
        let Phase { thread, duration_ns, total_depth, .. } = phase;
        let (source, name, detail) = (profile.source, &[][..], &[][..]);
        let phase = Phase { process, source, name, detail, thread, duration_ns, total_depth };
        journal.push(Entry::Phase(origin_ns + offset_ns, phase, texts));
    }
}
