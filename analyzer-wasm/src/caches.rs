//! What ccache, sccache and Turborepo found in their caches, told from what they ran and opened.

use crate::analysis::{Analysis, Category};
use crate::model::{FileOp, Nanos, ProcessId, seconds};
use crate::text::{counted, duration_s};
use crate::tools::is_version_probe;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CacheUse {
    pub tool: &'static str,
    pub hits: usize,
    pub misses: usize,
    pub uncacheable: usize,
    /// Calls that went to a server which the recording does not hold.
    pub unknown: usize,
    /// The CPU time of what ran because of the misses, and of the uncacheable compiles.
    pub misses_cpu_s: Option<f64>,
    pub uncacheable_cpu_s: Option<f64>,
    /// The same in words.
    pub message: String,
    #[serde(skip)]
    pub(crate) missed: Vec<ProcessId>,
    #[serde(skip)]
    pub(crate) uncached: Vec<ProcessId>,
}

pub fn collect(analysis: &Analysis) -> Vec<CacheUse> {
    let build = analysis.build();
    let (mut ccaches, mut sccaches, mut turbos) = (Vec::new(), Vec::new(), Vec::new());
    for process in build.processes.ids() {
        for exec in &build.processes.execs[process] {
            let list = match build.strings.bytes(exec.exe) {
                exe if exe.ends_with(b"/ccache") => &mut ccaches,
                exe if exe.ends_with(b"/sccache") => &mut sccaches,
                exe if exe.ends_with(b"/turbo") => &mut turbos,
                _ => continue,
            };
            list.push(process);
            break;
        }
    }
    let mut caches =
        vec![ccache(analysis, &ccaches), sccache(analysis, &sccaches), turbo(analysis, &turbos)];
    caches.retain(|it| it.hits + it.misses + it.uncacheable + it.unknown > 0);
    caches.iter_mut().for_each(|cache| cache.sum_up(analysis));
    caches
}

/// It runs the compiler on a miss, and turns into the compiler for a call that it cannot cache.
fn ccache(analysis: &Analysis, calls: &[ProcessId]) -> CacheUse {
    let mut cache = CacheUse { tool: "ccache", ..CacheUse::default() };
    for &call in calls {
        let build = analysis.build();
        let last = build.processes.execs[call].last();
        let has_stayed =
            last.is_some_and(|exec| build.strings.bytes(exec.exe).ends_with(b"/ccache"));
        let compiles = |&child: &ProcessId| analysis.source(child).is_some();
        if analysis.category(call) == Category::Link {
            cache.uncacheable += 1;
        } else if analysis.source(call).is_none() {
            continue;
        } else if !has_stayed {
            cache.uncached.push(call);
        } else if analysis.children(call).iter().any(compiles) {
            cache.missed.push(call);
        } else {
            cache.hits += 1;
        }
    }
    cache.counted()
}

/// Its server runs the compiler on a miss, and the client itself for a call that it cannot cache.
fn sccache(analysis: &Analysis, processes: &[ProcessId]) -> CacheUse {
    let mut cache = CacheUse { tool: "sccache", ..CacheUse::default() };
    let (clients, servers): (Vec<ProcessId>, Vec<_>) =
        processes.iter().partition(|&&it| analysis.hand_off(it).is_some());
    // To work out its key, the server preprocesses, or asks rustc for a crate's sources and outputs.
    let only_asks = |process| {
        let command = analysis.command(process);
        command.is_some_and(|it| {
            it.value("--emit") == Some("dep-info") || it.has("-E") || is_version_probe(&it)
        })
    };
    let mut compiles = HashMap::<&str, Vec<ProcessId>>::default();
    let all_servers = HashSet::from_iter(&servers);
    let is_server = |process| all_servers.contains(&process);
    for &server in &servers {
        // It forks to become a daemon.
        let forks = analysis
            .subtree(server)
            .iter()
            .filter(|&&it| is_server(it) || analysis.command(it).is_none());
        for &compile in forks.flat_map(|&it| analysis.children(it)) {
            if let Some(source) = analysis.source(compile).filter(|_| !only_asks(compile)) {
                compiles.entry(source).or_default().push(compile);
            }
        }
    }
    let daemons = &analysis.build().daemons;
    let of_daemon = HashSet::from_iter(daemons.iter().flat_map(|daemon| &daemon.started));
    let has_server = servers.iter().any(|&server| {
        analysis.identity(server).is_daemon || !analysis.children(server).is_empty()
    });
    for client in clients {
        let Some(source) = analysis.source(client) else { continue };
        let compiles_it = |&&it: &&ProcessId| analysis.source(it).is_some() && !only_asks(it);
        if let Some(compile) = analysis.children(client).iter().find(compiles_it) {
            let calls =
                if of_daemon.contains(compile) { &mut cache.missed } else { &mut cache.uncached };
            calls.push(*compile);
        } else if let Some(compile) = compiles.get_mut(source).and_then(Vec::pop) {
            cache.missed.push(compile);
        } else if has_server {
            cache.hits += 1;
        } else {
            cache.unknown += 1;
        }
    }
    cache.counted()
}

/// It reads an entry for each hit, and writes one after each task that it had to run.
fn turbo(analysis: &Analysis, turbos: &[ProcessId]) -> CacheUse {
    let mut cache = CacheUse { tool: "turbo", ..CacheUse::default() };
    let build = analysis.build();
    let (mut read, mut written) = (HashSet::default(), HashSet::default());
    for &turbo in turbos {
        let written_before = written.len();
        for event in analysis.events_of_process(turbo).iter().map(|&it| build.files.get(it)) {
            let path = if event.op == FileOp::Rename { event.to } else { event.path };
            let name = build.strings.bytes(path);
            let entry =
                [&b".tar.zst"[..], b"-meta.json"].iter().find_map(|it| name.strip_suffix(*it));
            if let Some(entry) = entry.filter(|it| memchr::memmem::find(it, b"cache").is_some()) {
                if event.op == FileOp::Read { &mut read } else { &mut written }.insert(entry);
            }
        }
        if written.len() > written_before {
            let is_task =
                |&&it: &&ProcessId| analysis.tool(it) != "git" && analysis.identity(it).is_step;
            cache.missed.extend(analysis.children(turbo).iter().filter(is_task));
        }
    }
    (cache.hits, cache.misses) = (read.difference(&written).count(), written.len());
    cache
}

impl CacheUse {
    fn counted(self) -> Self {
        Self {
            misses: self.missed.len(),
            uncacheable: self.uncacheable + self.uncached.len(),
            ..self
        }
    }

    fn sum_up(&mut self, analysis: &Analysis) {
        let cpu_s = |tops: &[ProcessId]| {
            let all = tops.iter().flat_map(|&top| analysis.subtree(top));
            all.map(|&it| analysis.build().processes.cpu(it)).sum::<Option<Nanos>>().map(seconds)
        };
        (self.misses_cpu_s, self.uncacheable_cpu_s) = (cpu_s(&self.missed), cpu_s(&self.uncached));
        let part = |count: String, cpu_s: Option<f64>| match cpu_s.filter(|&it| it > 0.0) {
            Some(cpu_s) => format!("{count} ({} of CPU time)", duration_s(cpu_s)),
            None => count,
        };
        let mut parts =
            vec![counted(self.hits, "hit"), part(counted(self.misses, "miss"), self.misses_cpu_s)];
        if self.unknown > 0 {
            parts = vec![format!(
                "{} to a server that was not recorded",
                counted(self.unknown, "call")
            )];
        }
        if self.uncacheable > 0 {
            parts.push(part(counted(self.uncacheable, "uncacheable call"), self.uncacheable_cpu_s));
        }
        self.message = format!("{}: {}.", self.tool, parts.join(", "));
    }
}
