//! What a recording could not see, and how to see it.

use crate::analysis::Analysis;
use crate::model::{Notice, NoticeKind, ProcessId, Status, Warning};
use crate::text::{counted, listed, shell_line};
use crate::tools::{HandOff, file_name};
use foldhash::HashSet;
use std::collections::BTreeMap;

const NAMES_SHOWN: usize = 3;

/// One warning for each cause, however many processes it concerns.
pub fn collect(analysis: &Analysis) -> Vec<Warning> {
    let build = analysis.build();
    let mut warnings = build.warnings.clone();
    let mut notices = BTreeMap::<(NoticeKind, &str), Vec<&Notice>>::new();
    for notice in &build.notices {
        let has_own_message = matches!(
            notice.kind,
            NoticeKind::CompilerUntraced
                | NoticeKind::IoUring
                | NoticeKind::OrderUnread
                | NoticeKind::DaemonUnrecorded
        );
        let reason = if has_own_message { &*notice.detail } else { "" };
        notices.entry((notice.kind, reason)).or_default().push(notice);
    }
    warnings.extend(notices.values().map(|notices| of_notices(analysis, notices)));
    warnings.extend(cut_stages(analysis));
    warnings.extend(analysis.clocks_warning());
    warnings.extend(analysis.abridged_edges_warning());
    warnings.extend(analysis.busy_machine_warning());
    if build.meta.real_processes {
        warnings.extend(hand_offs(analysis));
        warnings.extend(still_running(analysis));
        warnings.extend(silently_untraced(analysis));
        let explains = |kind| matches!(kind, NoticeKind::SeccompRefused | NoticeKind::CpuLimit);
        let explained = build.notices.iter().any(|notice| explains(notice.kind));
        // A file that is cut before its first process may not even say how it was recorded.
        if !build.meta.file_events && !explained && build.processes.count() > 0 {
            let message = "File events were not recorded, so dependencies through files are not \
                           seen. Record without `--no-file-events` to see them.";
            warnings.push(Warning { kind: "no_file_events", message: message.to_owned() });
        }
    }
    warnings
}

/// "`a`", "`a` and `b`", "`a`, `b`, `c` and 4 more processes".
fn name_all(analysis: &Analysis, processes: impl Iterator<Item = ProcessId>) -> String {
    let (mut names, mut more) = (Vec::new(), 0);
    for name in processes.map(|process| format!("`{}`", analysis.label(process))) {
        match names.contains(&name) {
            false if names.len() < NAMES_SHOWN => names.push(name),
            _ => more += 1,
        }
    }
    names.extend((more > 0).then(|| counted(more, "more process")));
    if names.is_empty() { "A process".to_owned() } else { listed(&names, names.len()) }
}

fn of_notices(analysis: &Analysis, notices: &[&Notice]) -> Warning {
    let who = name_all(analysis, notices.iter().filter_map(|notice| notice.process));
    let detail = notices[0].detail.trim_end_matches('.');
    let why = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
    let (kind, message) = match notices[0].kind {
        NoticeKind::SeccompRefused => (
            "seccomp_refused",
            format!(
                "The kernel refused the seccomp filter{why}, so only processes were recorded, and \
                 no files. In a container, allow the seccomp call in its security profile."
            ),
        ),
        NoticeKind::CpuLimit => (
            "cpu_limit",
            format!(
                "A limit on CPU time{why} could have ended the tracer, and the build with it, so \
                 only processes were recorded, and no files. Raise `ulimit -t`, or set it inside \
                 the recorded command."
            ),
        ),
        NoticeKind::IoUring if !detail.is_empty() => (
            "io_uring",
            format!(
                "{who} gave io_uring {detail}, which the recorder cannot follow, so edges may be \
                 missing. Turn it off in that program (for Node.js, UV_USE_IO_URING=0)."
            ),
        ),
        NoticeKind::IoUring => (
            "io_uring",
            format!(
                "{who} used an io_uring whose requests were not read. If it opened files that way, \
                 edges may be missing. Turn it off in that program (for Node.js, \
                 UV_USE_IO_URING=0)."
            ),
        ),
        NoticeKind::Unreadable => (
            "unreadable",
            format!(
                "{who} could not be read{why}, so arguments or files are missing. Make the \
                 program readable, or record as root."
            ),
        ),
        NoticeKind::Setuid => (
            "setuid",
            format!(
                "{who} is setuid or setgid{why} and ran without its privileges, as it must under \
                 a tracer. Run that step outside buildprof, or record as root."
            ),
        ),
        NoticeKind::Capabilities => (
            "capabilities",
            format!(
                "{who} ran without its file capabilities, as it must under a tracer. Run that \
                 step outside buildprof, or record as root."
            ),
        ),
        NoticeKind::ResponseFileTooLarge => (
            "response_file_too_large",
            format!(
                "{who} had a response file that is too large to keep{why}, so the arguments in \
                 it are missing. Its files and edges are recorded."
            ),
        ),
        NoticeKind::StampsStopped => (
            "stamps_stopped",
            format!(
                "The times of some files were not recorded{why}, so `buildprof why` may not know \
                 why a job ran."
            ),
        ),
        NoticeKind::PathTooLong => (
            "path_too_long",
            format!(
                "{who} used a path longer than PATH_MAX (4,095 bytes), which the kernel cannot \
                 name, so it is not recorded and edges may be missing. Build in a folder with a \
                 shorter path."
            ),
        ),
        NoticeKind::Tracer if !detail.is_empty() => (
            "tracer",
            format!(
                "{who} cannot trace a process here, should it try to, since a process can have \
                 only one tracer{why}. Run such a step outside buildprof."
            ),
        ),
        NoticeKind::Tracer => (
            "tracer",
            format!(
                "{who} tried to trace a process with ptrace, as strace and gdb do, but a process \
                 can have only one tracer. Run that step outside buildprof."
            ),
        ),
        NoticeKind::NestedBuildprof => (
            "nested_buildprof",
            format!(
                "{who} is a nested buildprof, which cannot record inside another. Its command is \
                 part of this recording; remove one of the two."
            ),
        ),
        NoticeKind::LeakCheckOff => (
            "leak_check_off",
            format!(
                "Leak detection was turned off for {who}, since LeakSanitizer cannot work under a \
                 tracer. Run it outside buildprof to check for leaks."
            ),
        ),
        NoticeKind::LeakCheckStuck => (
            "leak_check_stuck",
            format!(
                "{who} may fail as it exits, since LeakSanitizer cannot work under a tracer and \
                 could not be turned off. Set LSAN_OPTIONS=detect_leaks=0 for it."
            ),
        ),
        NoticeKind::ForeignArchitecture => (
            "foreign_architecture",
            format!(
                "{who} uses the system calls of another architecture{why}, so its files are not \
                 recorded. Use a native build of it to see them."
            ),
        ),
        NoticeKind::CompilerUntraced => {
            ("compiler_untraced", format!("No compiler trace for {who}: {detail}."))
        }
        NoticeKind::OrderUnread => (
            "order_unread",
            format!("The declared order of {who} is not all known: {detail}. The rest is guessed."),
        ),
        NoticeKind::RecorderFault => (
            "recorder_fault",
            format!("Recording stopped early{why}. The build ran on, and the rest is missing."),
        ),
        NoticeKind::ReadsLost => (
            "reads_lost",
            format!(
                "{who} damaged the fast path's buffer, so some reads are missing. Record with \
                 `--no-fast-path` to get them all."
            ),
        ),
        NoticeKind::OutOfMemory => (
            "out_of_memory",
            format!("The kernel killed {who} for want of memory. Run fewer jobs at once."),
        ),
        NoticeKind::DaemonUnrecorded => (
            "daemon",
            format!(
                "{who} talked to a daemon of another recorded build, whose work is missing{why}. \
                 Stop that daemon, and the next recorded build starts its own."
            ),
        ),
        NoticeKind::DaemonShared => (
            "daemon_shared",
            "Another build used a daemon at the same time as this one, so some of the daemon's \
             work and time here may be that build's."
                .to_owned(),
        ),
        NoticeKind::ProfileUnread => (
            "profile_unread",
            format!(
                "The profile of {who} was not added{why}, so the work on its threads is missing."
            ),
        ),
        NoticeKind::Unknown => (
            "unknown",
            format!("A newer recorder left a notice{why}. Update buildprof to read it."),
        ),
    };
    Warning { kind, message }
}

fn hand_offs(analysis: &Analysis) -> Vec<Warning> {
    let notices = analysis.build().notices.iter();
    let explained = notices.filter(|notice| notice.kind == NoticeKind::DaemonUnrecorded);
    let explained = HashSet::from_iter(explained.filter_map(|notice| notice.process));
    let mut clients = BTreeMap::<&str, (&HandOff, Vec<ProcessId>)>::new();
    for (process, hand_off) in analysis.unrecorded_hand_offs() {
        clients.entry(hand_off.daemon).or_insert((hand_off, Vec::new())).1.push(process);
    }
    clients.retain(|_, (_, processes)| !processes.iter().any(|it| explained.contains(it)));
    let warning = |(hand_off, processes): (&HandOff, Vec<ProcessId>)| {
        let message = format!(
            "{} can hand work to {}. If that was started outside buildprof, what it did is not \
             recorded. {}",
            name_all(analysis, processes.iter().copied()),
            hand_off.daemon,
            way_in(analysis, processes[0], hand_off),
        );
        Warning { kind: "daemon", message }
    };
    clients.into_values().map(warning).collect()
}

/// How to get a daemon's work into the recording, in sentences.
pub(crate) fn way_in(analysis: &Analysis, client: ProcessId, hand_off: &HandOff) -> String {
    let command = analysis.command(client).filter(|_| analysis.hand_off(client).is_some());
    let Some((stop, command)) = hand_off.stop.zip(command) else {
        return format!("{}.", hand_off.way_out);
    };
    let build = analysis.build_command().map_or("COMMAND".to_owned(), |words| shell_line(&words));
    let needs = if analysis.build().meta.file_events { "" } else { " if they have file events" };
    format!(
        "Restart it under buildprof, and later recordings have its work too{needs}: \
         `{} && buildprof -- {build}`. {}.",
        shell_line(&stop(&command)),
        hand_off.way_out,
    )
}

/// The recorder leaves alone any command line on which a flag might change what clang does.
fn silently_untraced(analysis: &Analysis) -> Option<Warning> {
    let build = analysis.build();
    let untraced = build.notices.iter().filter(|it| it.kind == NoticeKind::CompilerUntraced);
    if !build.meta.compiler_traces || !build.meta.complete || untraced.count() > 0 {
        return None;
    }
    let traced = HashSet::from_iter(build.phases.iter().map(|phase| phase.process));
    let is_missing = |&process: &ProcessId| {
        let Some(command) = analysis.command(process) else { return false };
        file_name(&command.exe).starts_with("clang")
            && (command.has("-c") || command.has("--precompile"))
            && !["-E", "-M", "-MM", "-fsyntax-only"].iter().any(|flag| command.has(flag))
            && analysis.source(process).is_some_and(|it| !it.ends_with(".s") && !it.ends_with(".S"))
            && analysis.ending(process) == (Some(0), None)
            && !analysis.subtree(process).iter().any(|it| traced.contains(it))
    };
    let mut missing = build.processes.ids().filter(is_missing).peekable();
    missing.peek()?;
    let message = format!(
        "No compiler trace for {}: on such a command line, a flag of ours could change the output. \
         Add `-ftime-trace` to it yourself.",
        name_all(analysis, missing)
    );
    Some(Warning { kind: "compiler_untraced", message })
}

fn cut_stages(analysis: &Analysis) -> Option<Warning> {
    let build = analysis.build();
    let cut = build.stages.iter().filter(|stage| !stage.is_complete);
    let names = Vec::from_iter(cut.map(|stage| format!("`{}`", build.strings.text(stage.name))));
    (!names.is_empty()).then(|| {
        let names = listed(&names, NAMES_SHOWN);
        let message =
            format!("The recording of {names} is incomplete, so the pipeline may be too.");
        Warning { kind: "incomplete", message }
    })
}

fn still_running(analysis: &Analysis) -> Option<Warning> {
    let build = analysis.build();
    let is_running = |process| build.processes.status[process] == Status::Running;
    let mut running = build.processes.ids().filter(|&process| is_running(process)).peekable();
    running.peek()?;
    let who = name_all(analysis, running);
    let later = match build.meta.file_events {
        true => "A later recording has the work that its build hands to such a daemon.",
        false => "Work that later builds hand to such a daemon is not recorded; stop it first.",
    };
    let message = match build.meta.complete {
        true => format!("Still running when the command ended, and left running: {who}. {later}"),
        false => format!("Still running when the recording stopped: {who}."),
    };
    Some(Warning { kind: "still_running", message })
}
