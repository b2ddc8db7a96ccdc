//! Slots: which jobs compete for them, how many there were, and when they were all taken.

use super::limit::{Limit, Limits};
use super::{Duties, Identities, JobId, Jobs};
use crate::model::{Build, Column, Nanos, define_id};
use crate::sorting::Sorting;
use crate::tools::{Role, Slots};
use foldhash::HashMap;

define_id! {
    /// The first pool holds the jobs that have no driver.
    PoolId
}

pub(crate) const UNLIMITED: u32 = u32::MAX;

/// The jobs of one driver, and of the drivers beneath it that share its slots. A pool with no owner
/// is a cap: a Ninja pool, or a make's `$(shell)` calls.
#[derive(Default)]
pub(crate) struct Pool {
    pub owner: Option<JobId>,
    pub slots: Option<&'static Slots>,
    /// A shell's jobs wait for one another, never for a slot.
    pub is_script: bool,
    pub capacity: u32,
    /// Nothing set a limit, so a machine with other cores would get another.
    pub follows_cores: bool,
    /// The `-j` of the build's command does not reach it.
    pub keeps_its_limit: bool,
    pub peak: u32,
    /// Each change in the number of slots taken, in time order.
    pub changes: Vec<Occupancy>,
}

#[derive(Clone, Copy)]
pub(crate) struct Occupancy {
    pub time: Nanos,
    pub taken: u32,
    /// The job whose end this is.
    pub ended: Option<JobId>,
}

/// Where a job takes its slots.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seat {
    pub pool: PoolId,
    /// It needs a place in this as well.
    pub cap: Option<PoolId>,
    /// It cannot start while this cap is full, though it takes no place in it.
    pub turnstile: Option<PoolId>,
    /// It runs beside the jobs that have slots.
    pub needs_no_slot: bool,
    /// A driver whose jobs take their slots in the same pool, in place of its own.
    pub lends: bool,
    /// A driver that runs its jobs one after another, whatever the slots.
    pub is_script: bool,
}

pub(crate) struct Pools {
    pub all: Column<PoolId, Pool>,
    pub seats: Column<JobId, Seat>,
}

/// It runs its commands in the order that they are written.
pub(crate) fn is_script(role: Role) -> bool {
    !matches!(role, Role::Scheduler | Role::Unknown)
}

impl Seat {
    pub fn holds_slot(self) -> bool {
        !self.lends && !self.needs_no_slot
    }
}

impl Pools {
    pub fn new(build: &Build, jobs: &Jobs, identities: &Identities, duties: &Duties) -> Self {
        let mut pools = Self { all: vec![Pool::default()].into(), seats: Column::default() };
        let limits = Limits::new(build, jobs, identities, duties);
        let mut offered = Column::filled(PoolId(0), jobs.all.len());
        let mut caps = HashMap::default();
        for id in jobs.all.ids() {
            let driver = jobs.all[id].parent;
            let mut seat =
                Seat { pool: driver.map_or(PoolId(0), |it| offered[it]), ..Seat::default() };
            if let Some((book, duty)) = duties.of(build, id) {
                let mut cap = |name, capacity| {
                    let new = Pool { capacity, keeps_its_limit: true, ..Pool::default() };
                    *caps.entry((driver, name)).or_insert_with(|| pools.all.push(new))
                };
                match duty.rule.map(|rule| book.rule(rule)) {
                    None => (seat.cap, seat.needs_no_slot) = (Some(cap(None, 1)), true),
                    Some(rule) if rule.pool_depth > 0 => {
                        seat.cap = Some(cap(rule.pool.map(|it| book.name(it)), rule.pool_depth));
                    }
                    Some(_) => {}
                }
            }
            let is_stage = driver.is_none() && build.is_pipeline();
            seat.needs_no_slot |= jobs.all[id].is_companion || is_stage;
            if jobs.all[id].is_driver() {
                seat.is_script = limits.is_script(id);
                offered[id] = match limits.of(id, seat.is_script, &pools.all[seat.pool]) {
                    Limit::Shared => seat.pool,
                    Limit::Own(pool) => pools.all.push(pool),
                };
                seat.lends = offered[id] == seat.pool;
            }
            pools.seats.push(seat);
        }
        // Make starts nothing while it waits for a `$(shell)` call.
        for id in jobs.all.ids().filter(|_| !caps.is_empty()) {
            if pools.seats[id].cap.is_none() && !pools.seats[id].needs_no_slot {
                pools.seats[id].turnstile = caps.get(&(jobs.all[id].parent, None)).copied();
            }
        }
        pools.fill(build, jobs);
        pools
    }

    pub fn of(&self, job: JobId) -> &Pool {
        &self.all[self.seats[job].pool]
    }

    fn fill(&mut self, build: &Build, jobs: &Jobs) {
        let mut events =
            Column::<PoolId, Vec<(Nanos, bool, JobId)>>::filled(Vec::new(), self.all.len());
        for id in jobs.all.ids() {
            let (span, seat) = (jobs.all[id].span, self.seats[id]);
            let borrowers = if seat.lends { jobs.children(Some(id)) } else { &[] };
            let lent = borrowers.iter().filter(|&&job| !self.seats[job].needs_no_slot);
            for held in
                span.gaps(lent.map(|&job| jobs.all[job].span)).filter(|_| !seat.needs_no_slot)
            {
                events[seat.pool].extend([(held.start, true, id), (held.end, false, id)]);
            }
            if let Some(cap) = seat.cap.filter(|_| span.duration() > 0) {
                events[cap].extend([(span.start, true, id), (span.end, false, id)]);
            }
        }
        for (pool, events) in self.all.iter_mut().zip(events.iter_mut()) {
            events.order();
            let mut taken = 0;
            for &(time, starts, job) in events.iter() {
                taken = if starts { taken + 1 } else { taken - 1 };
                let ends = !starts && jobs.all[job].span.end == time;
                pool.changes.push(Occupancy { time, taken, ended: ends.then_some(job) });
                pool.peak = pool.peak.max(taken);
            }
            pool.settle_capacity(build);
        }
    }
}

impl Pool {
    pub fn is_held_by_threads(&self) -> bool {
        self.slots.is_some_and(|slots| slots.held_by_threads)
    }

    /// A limit may also come from a file, or in an older recording from the environment.
    fn settle_capacity(&mut self, build: &Build) {
        // Ends are estimates, so one job may seem to overlap the next in its slot for a moment.
        const SHORTEST_OVERLAP: Nanos = 2_000_000;
        let mut sure_peak = 0;
        for &[from, to] in self.changes.array_windows() {
            if to.time - from.time >= SHORTEST_OVERLAP || !build.meta.real_processes {
                sure_peak = sure_peak.max(from.taken);
            }
        }
        let knows_environment = build.meta.declared_order;
        let seems_serial =
            self.peak == 1 && self.follows_cores && self.is_held_by_threads() && !knows_environment;
        if sure_peak > self.capacity || seems_serial {
            (self.capacity, self.follows_cores) = (sure_peak, false);
        }
        self.capacity = self.capacity.max(1);
        // Of a log with no overlap, nothing is known but the order.
        self.is_script |= !build.meta.real_processes && self.peak == 1 && build.stated.is_none();
    }

    /// On so many cores, or on those that it had.
    pub fn capacity_with(&self, cores: Option<u32>) -> u32 {
        match (self.slots.and_then(|slots| slots.default), cores) {
            (Some(default), Some(cores)) if self.follows_cores => default(cores),
            _ => self.capacity,
        }
    }
}
