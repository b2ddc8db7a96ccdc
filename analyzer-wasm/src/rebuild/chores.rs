//! Tells a build's work from what its tools do besides: checks, messages and progress lines.

use crate::analysis::{Analysis, Category, JobId};
use crate::model::{Column, FileFlags, FileOp, ProcessId};
use crate::tools::{Role, is_version_probe};

pub(crate) fn is_bookkeeping(analysis: &Analysis, process: ProcessId) -> bool {
    let identity = analysis.identity(process);
    // Gradle and its like do the build's real work in their own process.
    let is_build_system = identity.category == Category::BuildSystem
        && (identity.role != Role::Host || analysis.job(analysis.job_of(process)).is_driver())
        && !analysis.configures(process);
    is_build_system || analysis.command(process).is_some_and(|command| is_version_probe(&command))
}

/// A shell or a small utility, which did work only if it changed a file.
pub(crate) fn is_plain(analysis: &Analysis, process: ProcessId) -> bool {
    let identity = analysis.identity(process);
    let is_small =
        matches!(identity.role, Role::Recipe | Role::Script | Role::Wrapper | Role::Utility);
    is_small && identity.category != Category::Wait
}

/// Whether each job did some of the build's work.
pub(super) fn find_work(analysis: &Analysis) -> Column<JobId, bool> {
    let build = analysis.build();
    let mut makes_file = Column::<ProcessId, bool>::filled(false, build.processes.count());
    for event in build.files.iter() {
        let makes = !event.op.is_read() && !matches!(event.op, FileOp::Unlink | FileOp::Stdout);
        makes_file[event.process] |= makes && !event.flags.contains(FileFlags::SPECIAL);
    }
    let mut is_work = Column::filled(!build.meta.real_processes, analysis.jobs().len());
    for process in build.processes.ids() {
        let job = analysis.job_of(process);
        if is_work[job] {
            continue;
        }
        let is_idle_fork = build.processes.execs[process].is_empty() && !makes_file[process];
        is_work[job] = match is_bookkeeping(analysis, process) {
            // CMake's check of its own files may end in writing them anew.
            true => analysis.identity(process).role == Role::Configure && makes_file[process],
            false if is_plain(analysis, process) => makes_file[process],
            false => !is_idle_fork,
        };
    }
    is_work
}
