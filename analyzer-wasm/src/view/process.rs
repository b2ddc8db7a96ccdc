//! The details of one process.

use super::View;
use super::common::{Listed, ProcessRef};
use crate::analysis::NotableFlag;
use crate::model::{Exec, Nanos, ProcessId, Status, StrId, seconds};
use crate::sorting::Sorting;
use crate::text::{run_in, shell_line, signal_name};

const MAX_CONNECTIONS: usize = 20;

answer! {
    pub struct ProcessDetails {
        pub process: ProcessRef,
        pub pid: Option<u32>,
        pub status: Option<String>,
        pub is_critical: bool,
        /// With response files expanded.
        pub command: Option<String>,
        /// The command, after a `cd` to its directory.
        pub runnable: Option<String>,
        pub flags: Vec<NotableFlag>,
        pub cwd: Option<String>,
        pub execs: Vec<ExecDetails>,
        pub parent: Option<ProcessRef>,
        pub children: Listed<ProcessRef>,
        pub self_s: f64,
        pub usage: UsageDetails,
        pub connections: Listed<String>,
        /// None if it has nothing to fold.
        pub is_folded: Option<bool>,
        /// Itself, or those that it ran within its job.
        pub with_phases: Vec<ProcessRef>,
    }

    pub struct ExecDetails {
        pub command: String,
        pub exe: Option<String>,
        pub start_s: f64,
    }

    /// Its own, unless the name says otherwise.
    pub struct UsageDetails {
        pub cpu_s: Option<f64>,
        pub user_s: Option<f64>,
        pub system_s: Option<f64>,
        pub subtree_cpu_s: Option<f64>,
        pub max_rss_bytes: Option<u64>,
        pub subtree_max_rss_bytes: Option<u64>,
        pub read_bytes: Option<u64>,
        pub written_bytes: Option<u64>,
        pub voluntary_switches: Option<u64>,
        pub involuntary_switches: Option<u64>,
    }
}

impl View {
    pub(super) fn process(&self, id: ProcessId) -> ProcessDetails {
        let (analysis, build) = (&self.analysis, self.analysis.build());
        let command = analysis.command_line(id);
        let cwd = self.known_text(build.processes.cwd[id]);
        let runnable = command.as_ref().map(|command| run_in(cwd.as_deref(), command));
        let connects = build.connects.iter().filter(|connect| connect.process == id);
        let mut addresses: Vec<_> = connects.map(|connect| connect.address).collect();
        addresses.order();
        addresses.dedup();
        ProcessDetails {
            process: self.process_ref(id),
            pid: build.processes.pid[id],
            status: self.status(id),
            is_critical: self.critical.of(id).is_member,
            command,
            runnable,
            flags: analysis.notable_flags(id),
            cwd,
            execs: build.processes.execs[id].iter().map(|exec| self.exec(exec)).collect(),
            parent: build.processes.parent[id].map(|parent| self.process_ref(parent)),
            children: self.process_refs(analysis.children(id), self.most_rows),
            self_s: seconds(analysis.self_time(id)),
            usage: self.usage(id),
            connections: Listed::of(&addresses, MAX_CONNECTIONS, |it| self.text(it)),
            is_folded: self.is_foldable(id).then(|| self.folding.collapsed.contains(&id)),
            with_phases: self.with_phases(id),
        }
    }

    fn with_phases(&self, process: ProcessId) -> Vec<ProcessRef> {
        let own = [process];
        let all = self.job_top(process).map_or(&own[..], |_| self.analysis.subtree(process));
        let with_phases = all.iter().filter(|&&it| self.phase_rows.has_phases(it));
        with_phases.take(self.most_rows).map(|&it| self.process_ref(it)).collect()
    }

    pub(super) fn status(&self, process: ProcessId) -> Option<String> {
        match self.analysis.build().processes.status[process] {
            Status::Running => Some("Still running when the recording stopped".to_owned()),
            status => ending_in_words(status),
        }
    }

    pub(super) fn command_line(&self, words: &[StrId]) -> String {
        shell_line(&words.iter().map(|&word| self.text(word)).collect::<Vec<_>>())
    }

    fn exec(&self, exec: &Exec) -> ExecDetails {
        let (command, exe) = (self.command_line(&exec.argv), self.known_text(exec.exe));
        ExecDetails { command, exe, start_s: seconds(exec.start) }
    }

    fn usage(&self, process: ProcessId) -> UsageDetails {
        let processes = &self.analysis.build().processes;
        let (usage, subtree) =
            (processes.usage.get(process), self.analysis.subtree(process).iter());
        let subtree_cpu =
            subtree.clone().filter_map(|&it| processes.cpu(it)).reduce(Nanos::saturating_add);
        UsageDetails {
            cpu_s: processes.cpu(process).map(seconds),
            user_s: usage.user_ns.map(seconds),
            system_s: usage.system_ns.map(seconds),
            subtree_cpu_s: subtree_cpu.map(seconds),
            max_rss_bytes: usage.max_rss_bytes,
            subtree_max_rss_bytes: subtree
                .filter_map(|&it| processes.usage.get(it).max_rss_bytes)
                .max(),
            read_bytes: usage.read_bytes,
            written_bytes: usage.written_bytes,
            voluntary_switches: usage.voluntary_switches,
            involuntary_switches: usage.involuntary_switches,
        }
    }
}

pub(super) fn ending_in_words(status: Status) -> Option<String> {
    match status {
        Status::Exited(code) => Some(format!("Exit code {code}")),
        Status::Signalled(signal) => Some(format!("Killed by {}", signal_name(signal))),
        Status::Running | Status::Unknown => None,
    }
}
