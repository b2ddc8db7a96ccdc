//! Which processes may have given work to a daemon that the recording does not hold.

use crate::analysis::Analysis;
use crate::model::{ProcessId, Status};
use crate::sorting::Sorting;
use crate::tools::{HandOff, daemon_at};
use foldhash::HashSet;

impl Analysis {
    /// The daemon that it may have given its work to.
    pub(crate) fn hand_off(&self, process: ProcessId) -> Option<&'static HandOff> {
        let hand_off = self.identity(process).tool.hand_off.as_ref()?;
        (hand_off.applies)(&self.command(process)?).then_some(hand_off)
    }

    /// In order of the clients' ids, each of which is there once.
    pub(crate) fn unrecorded_hand_offs(&self) -> Vec<(ProcessId, &'static HandOff)> {
        let build = &self.build;
        let mut served = HashSet::default();
        for &client in build.daemons.iter().flat_map(|daemon| &daemon.clients) {
            // A launcher has the name of the client that it runs.
            let mut next = Some(client);
            while let Some(process) = next.filter(|&process| served.insert(process)) {
                next = build.processes.parent[process];
            }
        }
        let (mut clients, mut started) = (Vec::new(), HashSet::default());
        for process in build.processes.ids() {
            let Some(kind) = &self.identity(process).tool.hand_off else { continue };
            if !started.contains(kind.daemon) && self.leaves_a_process(process) {
                started.insert(kind.daemon);
            }
            clients.extend(self.hand_off(process).map(|hand_off| (process, hand_off)));
        }
        for connect in &build.connects {
            let hand_off = daemon_at(&build.strings.text(connect.address));
            clients.extend(hand_off.map(|hand_off| (connect.process, hand_off)));
        }
        clients.retain(|(client, it)| !served.contains(client) && !started.contains(it.daemon));
        clients.order_by_key(|&(client, _)| client);
        clients.dedup_by_key(|&mut (client, _)| client);
        clients
    }

    fn leaves_a_process(&self, process: ProcessId) -> bool {
        let processes = &self.build.processes;
        let outlives = |&it: &ProcessId| {
            processes.end[it] > processes.end[process] || processes.status[it] == Status::Running
        };
        processes.status[process] != Status::Running && self.subtree(process).iter().any(outlives)
    }
}
