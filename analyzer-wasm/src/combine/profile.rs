//! Adds the work that Bazel did on its own threads, from the profile that it writes by default.

use super::graft::{Graft, clock_shift};
use crate::import;
use crate::model::{Build, FileOp, Nanos, ProcessId, StrId};
use crate::sorting::Sorting;
use crate::tools::{Command, folder_of, join_path, writes_profile};

/// The two clocks agree to within this.
const TOLERANCE: Nanos = 15_000_000;
/// It runs in every build, also in one with nothing to do.
const STATUS_ACTION: &[u8] = b"BazelWorkspaceStatusAction";

/// Where one run of Bazel has left its profile.
pub struct ProfilePlace {
    pub client: ProcessId,
    /// Its output base, in which the profile is `command.profile.gz` or `command-ID.profile.gz`.
    pub folder: String,
    /// The file that `--profile` names instead.
    pub file: Option<String>,
}

/// A client that gets to run takes the lock of its output base.
pub fn profile_places(build: &Build) -> Vec<ProfilePlace> {
    let mut places = Vec::new();
    for event in build.files.iter().filter(|event| event.op == FileOp::Write) {
        let mut execs = build.processes.execs[event.process].iter();
        let is_bazel = |word: &StrId| writes_profile(build.strings.bytes(*word));
        let is_lock = build.strings.bytes(event.path).ends_with(b"/lock");
        let exec = is_lock.then(|| execs.rfind(|exec| exec.argv.first().is_some_and(is_bazel)));
        let Some(exec) = exec.flatten() else { continue };
        let command = Command::new("bazel", exec, &build.strings);
        if command.operands().any(|it| matches!(it, "build" | "test" | "run" | "coverage")) {
            let file =
                command.value("--profile").map(|it| join_path(&build.strings.text(exec.cwd), it));
            let folder = folder_of(&build.strings.text(event.path)).to_owned();
            places.push(ProfilePlace { client: event.process, folder, file });
        }
    }
    places.dedup_by_key(|place| place.client);
    places
}

/// An action that ran a process is in the build already. Each other one becomes a job, and all else
/// phases of the client. `written_unix_ns` stands in for a date that the profile lacks.
pub fn add_profile(build: &mut Build, client: ProcessId, profile: &Build, written_unix_ns: u64) {
    let zero =
        profile.meta.unix_time_ns.unwrap_or(written_unix_ns.saturating_sub(profile.meta.end));
    let shift = clock_shift(build.meta.unix_time_ns.unwrap_or(zero), zero);
    let (server, mut spawned) = server_and_children(build, client);
    let client_end = build.processes.end[client];
    let mut graft = Graft::new(profile, build, shift);

    let logged = &profile.processes;
    let mut actions = Vec::from_iter(logged.ids().filter(|&it| logged.parent[it].is_some()));
    actions.retain(|&it| !profile.strings.bytes(logged.name[it]).starts_with(STATUS_ACTION));
    actions.order_by_key(|&action| logged.duration(action));
    actions.retain(|&action| {
        let [start, end] = [logged.start[action], logged.end[action]].map(|it| graft.time(it));
        !claim_process(&mut spawned, start, end) && end <= client_end
    });
    actions.order();
    for action in actions {
        graft.process(action, Some(server));
    }
    for phase in profile.phases.iter() {
        // One that ends later belongs to the server's clearing up.
        if phase.start().is_some_and(|start| graft.time(start + phase.duration) <= client_end) {
            graft.phase(phase, client);
        }
    }
    import::settle(build);
}

struct Spawned {
    start: Nanos,
    end: Nanos,
    is_claimed: bool,
}

/// The process beneath the client that has the most children, and those in order of their starts.
/// It is the client itself unless that started the server in this build.
fn server_and_children(build: &Build, client: ProcessId) -> (ProcessId, Vec<Spawned>) {
    let processes = &build.processes;
    let mut children = foldhash::HashMap::from_iter([(client, Vec::new())]);
    for process in processes.ids() {
        let is_daemon = || build.daemons.iter().any(|daemon| daemon.process == process);
        if let Some(siblings) = processes.parent[process].and_then(|it| children.get_mut(&it))
            && !is_daemon()
        {
            let (start, end) = (processes.start[process], processes.end[process]);
            siblings.push(Spawned { start, end, is_claimed: false });
            children.insert(process, Vec::new());
        }
    }
    let lasts = |process: &ProcessId| processes.end[*process] >= processes.end[client];
    children.retain(|process, _| lasts(process));
    let busiest = children.into_iter().max_by_key(|(process, all)| (all.len(), *process));
    let (server, mut spawned) = busiest.unwrap_or((client, Vec::new()));
    spawned.order_by_key(|child| child.start);
    (server, spawned)
}

/// Takes the longest process that lies within an action, if any does.
fn claim_process(spawned: &mut [Spawned], start: Nanos, end: Nanos) -> bool {
    let first = spawned.partition_point(|child| child.start + TOLERANCE < start);
    let within = spawned[first..].iter_mut().take_while(|child| child.start <= end);
    let fits = |child: &&mut Spawned| {
        !child.is_claimed && child.end <= end + TOLERANCE && child.end - child.start <= end - start
    };
    let longest = within.filter(fits).max_by_key(|child| child.end - child.start);
    longest.map(|child| child.is_claimed = true).is_some()
}
