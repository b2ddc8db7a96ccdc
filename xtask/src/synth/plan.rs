//! The jobs of a synthetic build, and when each one runs.

use fastrand::Rng;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub const MILLISECOND: u64 = 1_000_000;
/// How long the driver takes to read its manifest.
const START_NS: u64 = 200 * MILLISECOND;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Generate,
    Compile,
    Archive,
    Link,
}

impl Kind {
    fn process_count(self) -> u32 {
        match self {
            Kind::Generate | Kind::Archive => 1,
            Kind::Compile | Kind::Link => 3,
        }
    }
}

pub struct Job {
    pub kind: Kind,
    pub source: Option<String>,
    pub output: String,
    /// The earlier jobs whose outputs this one reads.
    pub inputs: Vec<usize>,
    pub duration_ns: u64,
    pub start_ns: u64,
}

/// Jobs that take exactly `processes` processes, the driver among them, run in `slots` slots.
pub fn schedule(processes: u32, slots: u32, random: &mut Rng) -> Vec<Job> {
    let mut jobs = declare(processes - 1, random);
    let mut readers = vec![Vec::new(); jobs.len()];
    for (index, job) in jobs.iter().enumerate() {
        job.inputs.iter().for_each(|&input| readers[input].push(index));
    }
    let mut missing: Vec<_> = jobs.iter().map(|job| job.inputs.len()).collect();
    let mut ready: BinaryHeap<_> =
        (0..jobs.len()).filter(|&index| missing[index] == 0).map(Reverse).collect();
    let mut running = BinaryHeap::new();
    let mut now_ns = START_NS;
    loop {
        while running.len() < slots as usize
            && let Some(Reverse(index)) = ready.pop()
        {
            now_ns += random.u64(20_000..60_000);
            jobs[index].start_ns = now_ns;
            running.push(Reverse((now_ns + jobs[index].duration_ns, index)));
        }
        let Some(Reverse((end_ns, index))) = running.pop() else { return jobs };
        now_ns = now_ns.max(end_ns);
        for &reader in &readers[index] {
            missing[reader] -= 1;
            if missing[reader] == 0 {
                ready.push(Reverse(reader));
            }
        }
    }
}

/// Libraries, each a generated header, its compiles and an archive, and one link of them all.
fn declare(processes: u32, random: &mut Rng) -> Vec<Job> {
    const AREAS: [&str; 8] = ["base", "net", "gpu", "media", "storage", "ui", "script", "crypto"];
    const UNITS: [&str; 7] = ["parser", "cache", "client", "codec", "layout", "queue", "session"];
    let mut jobs = Vec::new();
    let mut add = |kind, source, output, inputs, milliseconds: f64| {
        let duration_ns = (milliseconds * MILLISECOND as f64) as u64;
        jobs.push(Job { kind, source, output, inputs, duration_ns, start_ns: 0 });
        jobs.len() - 1
    };
    let mut left = processes - Kind::Link.process_count();
    let mut archives = Vec::new();
    let per_library = Kind::Generate.process_count() + Kind::Archive.process_count();
    while left > 0 {
        let name = format!("{}{}", AREAS[archives.len() % AREAS.len()], archives.len());
        let (schema, header) = (format!("src/{name}/api.idl"), format!("out/gen/{name}/api.h"));
        let header = add(Kind::Generate, Some(schema), header, vec![], spread(random, 150.0));
        let Some(rest) = left.checked_sub(per_library) else { break };
        let count = random.u32(10..90).min(rest / Kind::Compile.process_count());
        left = rest - count * Kind::Compile.process_count();
        let objects = (0..count as usize).map(|unit| {
            let stem = format!("{name}/{}_{unit}", UNITS[unit % UNITS.len()]);
            let (source, object) = (format!("src/{stem}.cc"), format!("out/obj/{stem}.o"));
            add(Kind::Compile, Some(source), object, vec![header], spread(random, 1500.0))
        });
        let objects = objects.collect();
        let archive = format!("out/lib/lib{name}.a");
        archives.push(add(Kind::Archive, None, archive, objects, spread(random, 80.0)));
    }
    let link_milliseconds = 2000.0 + 40.0 * archives.len() as f64;
    add(Kind::Link, None, "out/app".to_owned(), archives, link_milliseconds);
    jobs
}

/// Roughly log-normal, as compile times are.
fn spread(random: &mut Rng, median: f64) -> f64 {
    median * (1.6 * (random.f64() + random.f64() + random.f64() - 1.5)).exp()
}
