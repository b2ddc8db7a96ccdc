//! Replays the graph on a machine with so many slots and cores. Times are nanoseconds.
//!
//! A job first waits and then computes. The computing jobs of a host share its cores evenly, so
//! they all advance at one speed, and one clock that runs at that speed orders their events.

use crate::analysis::dependencies::{DependencyId, Graph, Link, NodeId};
use crate::analysis::structure::{JobId, JobKind, Jobs, PoolId, Seat};
use crate::model::{Column, Nanos};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    /// The driver's time to start it, and for a driver also its time to start its first job.
    pub before: f64,
    pub waiting: f64,
    /// How long it computes when it has all the cores that it can use.
    pub computing: f64,
    pub threads: f64,
    /// A driver's time after its last job.
    pub after: f64,
    /// Among jobs that are ready, the lowest gets the next slot. 0 is kept for jumping the queue.
    pub priority: Nanos,
    /// Only a pipeline has more than one.
    pub host: u32,
}

pub(super) struct Machine {
    /// Those of each host.
    pub cores: Vec<f64>,
    pub slots: Column<PoolId, u32>,
    pub seats: Column<JobId, Seat>,
    pub work: Column<JobId, Work>,
    /// A script whose commands are to wait only for the files that they read.
    pub ignored_order: Option<JobId>,
    pub ignores_guesses: bool,
    /// In order.
    pub ignored_edges: Vec<DependencyId>,
    /// The second job is not ready before the first is. In order.
    pub followers: Vec<(JobId, JobId)>,
}

pub(super) struct Outcome {
    pub wall: f64,
    pub peak_memory: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// The node has come as far as its link with this index.
    Reaches(NodeId, u32),
    StartsComputing(NodeId),
    Ends(NodeId),
}

/// Events in time order. The bits of a float that is not negative sort as the float does.
#[derive(Default)]
struct Agenda(BinaryHeap<Reverse<(u64, Event)>>);

impl Agenda {
    fn add(&mut self, time: f64, event: Event) {
        self.0.push(Reverse((time.max(0.0).to_bits(), event)));
    }

    fn next_time(&self) -> f64 {
        self.0.peek().map_or(f64::INFINITY, |next| f64::from_bits(next.0.0))
    }
}

#[derive(Default)]
struct Host {
    cores: f64,
    /// How far a job that computed from the very start would have come.
    progress: f64,
    computed: Agenda,
    threads: f64,
}

impl Host {
    fn speed(&self) -> f64 {
        (self.cores / self.threads.max(1.0)).min(1.0)
    }

    fn time_to_next_event(&self) -> f64 {
        (self.computed.next_time() - self.progress).max(0.0) / self.speed()
    }
}

struct Simulation<'a> {
    jobs: &'a Jobs,
    graph: &'a Graph,
    machine: &'a Machine,
    unmet: Column<NodeId, u32>,
    /// How many of each node's links have been passed.
    passed: Column<NodeId, u32>,
    free: Column<PoolId, u32>,
    queues: Column<PoolId, BinaryHeap<Reverse<(Nanos, JobId)>>>,
    /// The pools that may have both a free slot and a job for it.
    changed: Vec<PoolId>,
    now: f64,
    timed: Agenda,
    hosts: Vec<Host>,
    memory: f64,
    peak_memory: f64,
}

pub(super) fn simulate(jobs: &Jobs, graph: &Graph, machine: &Machine) -> Outcome {
    let mut unmet = Column::<NodeId, u32>::filled(0, graph.duration.len());
    let mut simulation = Simulation {
        jobs,
        graph,
        machine,
        passed: unmet.clone(),
        unmet: Column::default(),
        free: machine.slots.clone(),
        queues: machine.slots.iter().map(|_| BinaryHeap::new()).collect(),
        changed: Vec::new(),
        now: 0.0,
        timed: Agenda::default(),
        hosts: machine.cores.iter().map(|&cores| Host { cores, ..Host::default() }).collect(),
        memory: 0.0,
        peak_memory: 0.0,
    };
    let links = graph.links.all().iter().filter(|link| simulation.holds(link));
    links.for_each(|link| unmet[link.to] += 1);
    machine.followers.iter().for_each(|&(_, job)| unmet[NodeId::start_of(job)] += 1);
    let first = Vec::from_iter(jobs.all.ids().map(NodeId::start_of).filter(|&it| unmet[it] == 0));
    simulation.unmet = unmet;
    first.into_iter().for_each(|node| simulation.become_ready(node));
    simulation.run();
    Outcome { wall: simulation.now, peak_memory: simulation.peak_memory }
}

impl<'a> Simulation<'a> {
    fn run(&mut self) {
        loop {
            let (mut first_host, mut computed_at) = (0, f64::INFINITY);
            for (index, host) in self.hosts.iter().enumerate() {
                let time = self.now + host.time_to_next_event();
                if time < computed_at {
                    (first_host, computed_at) = (index, time);
                }
            }
            let time = self.timed.next_time().min(computed_at);
            // All that happens at one moment comes before the choice of the next jobs.
            if time > self.now && !self.changed.is_empty() {
                self.fill_slots();
                continue;
            }
            let agenda = if time < computed_at {
                &mut self.timed
            } else {
                &mut self.hosts[first_host].computed
            };
            let Some(Reverse((_, event))) = agenda.0.pop() else {
                // Drivers may hold every slot while their jobs wait for one that has none.
                let Some(pool) = self.queues.ids().find(|&it| !self.queues[it].is_empty()) else {
                    return;
                };
                self.release(pool);
                continue;
            };
            for host in &mut self.hosts {
                host.progress += (time - self.now) * host.speed();
            }
            self.now = time;
            match event {
                Event::Reaches(node, link) => self.pass_links(node, link + 1),
                Event::StartsComputing(node) => self.start_computing(node),
                Event::Ends(node) => self.end(node),
            }
        }
    }

    fn holds(&self, link: &Link) -> bool {
        let Machine { ignored_order, ignores_guesses, ref ignored_edges, .. } = *self.machine;
        if link.edge.is_some_and(|edge| ignored_edges.binary_search(&edge).is_ok()) {
            return false;
        }
        let Some(edge) = link.edge.filter(|_| ignores_guesses || ignored_order.is_some()) else {
            return true;
        };
        let edge = &self.graph.edges[edge];
        let is_command = |job| {
            self.jobs.all[job].parent == ignored_order && self.jobs.all[job].kind == JobKind::Leaf
        };
        let is_in_script = ignored_order.is_some() && is_command(edge.from) && is_command(edge.to);
        !(ignores_guesses && edge.cause.is_guess() || is_in_script && edge.is_inferred())
    }

    fn hold_memory(&mut self, job: JobId, sign: f64) {
        self.memory += sign * self.jobs.all[job].max_rss_bytes.unwrap_or(0) as f64;
        self.peak_memory = self.peak_memory.max(self.memory);
    }

    fn become_ready(&mut self, node: NodeId) {
        if self.graph.is_join(node) {
            let last_link = self.graph.links[node].len().saturating_sub(1);
            return self.timed.add(self.now, Event::Reaches(node, last_link as u32));
        }
        let job = node.job();
        if node.is_end() {
            return self.timed.add(self.now + self.machine.work[job].after, Event::Ends(node));
        }
        match self.machine.seats[job].turnstile {
            Some(turnstile) => self.enqueue(job, turnstile),
            None => self.ask_for_place(job),
        }
        let followers = &self.machine.followers;
        let from_own = &followers[followers.partition_point(|it| it.0 < job)..];
        for &(_, follower) in from_own.iter().take_while(|it| it.0 == job) {
            self.meet_one_need(NodeId::start_of(follower));
        }
    }

    fn meet_one_need(&mut self, node: NodeId) {
        self.unmet[node] -= 1;
        if self.unmet[node] == 0 {
            self.become_ready(node);
        }
    }

    fn ask_for_place(&mut self, job: JobId) {
        match self.machine.seats[job].cap {
            Some(cap) => self.enqueue(job, cap),
            None => self.ask_for_slot(job),
        }
    }

    fn ask_for_slot(&mut self, job: JobId) {
        match self.machine.seats[job] {
            seat if seat.holds_slot() => self.enqueue(job, seat.pool),
            _ => self.start(job),
        }
    }

    fn enqueue(&mut self, job: JobId, pool: PoolId) {
        self.queues[pool].push(Reverse((self.machine.work[job].priority, job)));
        self.changed.push(pool);
    }

    fn release(&mut self, pool: PoolId) {
        self.free[pool] = self.free[pool].saturating_add(1);
        self.changed.push(pool);
    }

    fn fill_slots(&mut self) {
        while let Some(pool) = self.changed.pop() {
            while self.free[pool] > 0
                && let Some(Reverse((_, job))) = self.queues[pool].pop()
            {
                let seat = self.machine.seats[job];
                if seat.turnstile == Some(pool) {
                    self.ask_for_place(job);
                    continue;
                }
                self.free[pool] -= 1;
                match seat.cap == Some(pool) {
                    true => self.ask_for_slot(job),
                    false => self.start(job),
                }
            }
        }
    }

    fn start(&mut self, job: JobId) {
        let (node, work) = (NodeId::start_of(job), self.machine.work[job]);
        let start = self.now + work.before;
        if self.jobs.all[job].is_driver() {
            return self.timed.add(start, Event::Ends(node));
        }
        self.hold_memory(job, 1.0);
        for (link, offset) in self.early_links(node).filter(|it| it.1 < work.waiting) {
            self.timed.add(start + offset, Event::Reaches(node, link));
        }
        self.timed.add(start + work.waiting, Event::StartsComputing(node));
    }

    /// The links that a job passes before its end, each with how far into the job that is.
    fn early_links(&self, node: NodeId) -> impl Iterator<Item = (u32, f64)> + use<'a> {
        let (work, recorded) = (self.machine.work[node.job()], self.graph.duration[node]);
        let early =
            (0..).zip(&self.graph.links[node]).take_while(move |(_, link)| link.delay < recorded);
        let scale = (work.waiting + work.computing) / recorded as f64;
        early.map(move |(index, link)| (index, link.delay as f64 * scale))
    }

    fn start_computing(&mut self, node: NodeId) {
        let work = self.machine.work[node.job()];
        let later_links = self.early_links(node).filter(|it| it.1 >= work.waiting);
        let host = &mut self.hosts[work.host as usize];
        host.threads += work.threads;
        for (link, offset) in later_links {
            host.computed.add(host.progress + offset - work.waiting, Event::Reaches(node, link));
        }
        host.computed.add(host.progress + work.computing, Event::Ends(node));
    }

    fn end(&mut self, node: NodeId) {
        let job = node.job();
        let is_leaf = !self.jobs.all[job].is_driver();
        if is_leaf {
            let work = self.machine.work[job];
            self.hosts[work.host as usize].threads -= work.threads;
            self.hold_memory(job, -1.0);
        }
        if is_leaf || node.is_end() {
            let seat = self.machine.seats[job];
            // The cap is filled first, so that its next job competes for the slot.
            for pool in [seat.holds_slot().then_some(seat.pool), seat.cap].into_iter().flatten() {
                self.release(pool);
            }
        }
        self.pass_links(node, self.graph.links[node].len() as u32);
    }

    fn pass_links(&mut self, node: NodeId, until: u32) {
        let from = self.passed[node];
        self.passed[node] = from.max(until);
        let graph = self.graph;
        for link in graph.links[node].get(from as usize..until as usize).unwrap_or_default() {
            if self.holds(link) {
                self.meet_one_need(link.to);
            }
        }
    }
}
