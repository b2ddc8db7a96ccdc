//! What joins a recording once its build is over: the work of daemons, and tools' own profiles.
//! The tracer lists them, and the front adds them.

use super::output::Output;
use crate::files;
use anyhow::Context;
use buildprof_analyzer::combine::{self, Visit};
use buildprof_analyzer::export::write_recording;
use buildprof_analyzer::import;
use buildprof_analyzer::model::{Build, Notice, NoticeKind, ProcessId};
use serde::{Deserialize, Serialize};
use std::fs;
use std::io::{self, Read, Seek};
use std::path::PathBuf;

#[derive(Default, Serialize, Deserialize)]
pub struct Additions {
    pub parts: Vec<Part>,
    pub may_have_profiles: bool,
}

/// What another tracer recorded for us.
#[derive(Serialize, Deserialize)]
pub struct Part {
    /// Its file's name in the output's folder, or why there is none.
    pub file: Result<String, String>,
    pub visits: Vec<Visit>,
    pub is_shared: bool,
}

impl Additions {
    fn list_of(output: &Output) -> PathBuf {
        output.folder.join("additions.json")
    }

    pub fn leave_for_front(&self, output: &Output) -> io::Result<()> {
        if self.parts.is_empty() && !self.may_have_profiles {
            return Ok(());
        }
        files::write_whole(&Self::list_of(output), |out| Ok(serde_json::to_writer(out, self)?))
    }

    pub fn exist_for(output: &Output) -> bool {
        Self::list_of(output).exists()
    }

    /// Writes the whole to [`Output::completed`]. The spool stays as it is.
    pub fn add_to(output: &Output) -> anyhow::Result<()> {
        let additions: Self = serde_json::from_slice(&fs::read(Self::list_of(output))?)?;
        let (mut spool, mut bytes) = (&output.spool, Vec::new());
        spool.rewind().and_then(|()| spool.read_to_end(&mut bytes))?;
        let mut build = import::load(&bytes)?;
        for part in &additions.parts {
            let client = part.visits.first().map(|visit| ProcessId(visit.client));
            if let Err(error) = add_part(&mut build, part, output) {
                let detail = format!("{error:#}");
                build.notices.push(Notice {
                    kind: NoticeKind::DaemonUnrecorded,
                    process: client,
                    detail,
                });
            } else if part.is_shared {
                let detail = String::new();
                build.notices.push(Notice {
                    kind: NoticeKind::DaemonShared,
                    process: client,
                    detail,
                });
            }
        }
        super::profiles::add_all(&mut build);
        Ok(files::write_whole(&output.completed(), |out| write_recording(&build, out))?)
    }
}

fn add_part(build: &mut Build, part: &Part, output: &Output) -> anyhow::Result<()> {
    let file = part.file.clone().map_err(anyhow::Error::msg)?;
    let recorded = import::load(&fs::read(output.folder.join(file))?)?;
    combine::add_daemon(build, &recorded, &part.visits).context("its tracer did not find it")
}
