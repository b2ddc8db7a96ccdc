//! Whether a build had nothing to do.

use crate::analysis::Analysis;
use crate::model::{Column, ProcessId};
use crate::rebuild::{is_bookkeeping, is_plain};
use crate::tools::Role;

/// A build system ran, and started nothing but its own checks and messages.
pub(crate) fn had_nothing_to_do(analysis: &Analysis) -> bool {
    let build = analysis.build();
    let is_scheduler = |process| analysis.identity(process).role == Role::Scheduler;
    if !build.meta.real_processes || !build.processes.ids().any(is_scheduler) {
        return false;
    }
    // A shell or a small utility did work only if it changed a file.
    let mut is_in_doubt = Column::<ProcessId, bool>::filled(false, build.processes.count());
    for process in build.processes.ids() {
        let job = analysis.job_of(process);
        let is_shell_call = analysis.duty(job).is_some_and(|(_, duty)| duty.rule.is_none());
        let only_drives = analysis.job(job).is_driver() && is_plain(analysis, process);
        if is_shell_call
            || only_drives
            || analysis.identity(process).is_daemon
            || is_bookkeeping(analysis, process)
        {
            continue;
        }
        if !is_plain(analysis, process) || !build.meta.file_events {
            return false;
        }
        is_in_doubt[process] = true;
    }
    !build.files.iter().any(|event| {
        is_in_doubt[event.process]
            && !event.op.is_read()
            && !build.strings.bytes(event.path).starts_with(b"/dev/")
    })
}
