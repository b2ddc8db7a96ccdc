//! The stages of a merged pipeline, and the daemons that served a build.

use super::{ImportError, damaged, known};
use crate::import::limits::{check_stages, check_time};
use crate::model::{Build, Daemon, Stage};
use buildprof_proto as proto;

pub fn add_stage(build: &mut Build, stage: &proto::Stage) -> Result<(), ImportError> {
    let process = known(build, stage.process)?;
    let is_in_turn = build.stages.last().is_none_or(|last| last.process < process);
    if !is_in_turn || build.processes.parent[process].is_some() {
        return Err(damaged(stage.process, "cannot be a stage"));
    }
    build.stages.push(Stage {
        process,
        name: build.strings.intern(&stage.name),
        machine: stage.machine,
        cores: stage.cores,
        cwd: build.strings.intern(&stage.cwd),
        end: check_time(stage.end_ns)?,
        is_complete: stage.is_complete,
    });
    check_stages(build.stages.len())
}

pub fn add_daemon(build: &mut Build, daemon: &proto::Daemon) -> Result<(), ImportError> {
    let process = known(build, daemon.process)?;
    if build.processes.parent[process].is_none() {
        return Err(damaged(daemon.process, "is a daemon with no client"));
    }
    let all = |ids: &[u32]| ids.iter().map(|&id| known(build, id)).collect::<Result<_, _>>();
    let (clients, started) = (all(&daemon.clients)?, all(&daemon.started)?);
    build.daemons.push(Daemon { process, clients, started });
    Ok(())
}
