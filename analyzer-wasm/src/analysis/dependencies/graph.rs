//! The jobs and their edges as one acyclic graph, in which a driver is a start and an end.

use super::{Cause, Dependency, DependencyId, Join};
use crate::analysis::load::Need;
use crate::analysis::structure::{JobId, Jobs};
use crate::model::{Column, Groups, Id, Nanos, StrId, define_id};
use crate::sorting::Sorting;
use std::cmp::Reverse;

define_id! {
    /// Twice a job's id for its start, and one more for a driver's end. The joins follow the jobs.
    NodeId
}

impl NodeId {
    pub fn start_of(job: JobId) -> Self {
        Self(job.0 * 2)
    }

    pub fn end_of(driver: JobId) -> Self {
        Self(driver.0 * 2 + 1)
    }

    pub fn job(self) -> JobId {
        JobId(self.0 / 2)
    }

    pub fn is_end(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    pub to: NodeId,
    /// How long after the start of the node that it leaves `to` may start.
    pub delay: Nanos,
    /// `None` for a link between a driver and its own job, or into a join.
    pub edge: Option<DependencyId>,
}

pub(crate) struct Graph {
    pub edges: Column<DependencyId, Dependency>,
    pub edges_in: Groups<JobId, DependencyId>,
    pub edges_out: Groups<JobId, DependencyId>,
    /// Each node's links, those that come earliest first.
    pub links: Groups<NodeId, Link>,
    /// With all the cores that it can use. A driver's nodes and the joins take no time.
    pub duration: Column<NodeId, Nanos>,
    /// Every node comes after all that link to it.
    pub order: Vec<NodeId>,
    first_join: NodeId,
}

impl Graph {
    pub fn new(
        jobs: &Jobs,
        needs: &Column<JobId, Need>,
        edges: Vec<Dependency>,
        joins: &[Join],
    ) -> Self {
        let edges = without_repeats(edges);
        let job_count = jobs.all.len();
        let first_join = NodeId::from_index(job_count * 2);
        let node_count = first_join.index() + joins.len();
        let ids = (0..edges.len()).map(DependencyId::from_index);
        let edges_in = Groups::new(job_count, ids.clone().map(|id| (edges[id].to, id)));
        let edges_out = Groups::new(job_count, ids.clone().map(|id| (edges[id].from, id)));

        let mut duration = Column::filled(0, node_count);
        for job in jobs.leaves() {
            duration[NodeId::start_of(job)] = needs[job].duration();
        }
        let linker = Linker { jobs, duration: &duration, edges: &edges };
        let of_joins = linker.of_joins(joins, first_join);
        let of_edges = ids.map(|id| linker.of_edge(id));
        let of_nesting = (0..job_count).flat_map(|job| linker.of_nesting(JobId::from_index(job)));
        let all_links = of_joins.iter().copied().chain(of_edges).chain(of_nesting.flatten());
        let mut links = Groups::new(node_count, all_links);
        links.sort_each_by_key(|link| link.delay);
        let order = topological_order(&links, node_count);
        Self { edges, edges_in, edges_out, links, duration, order, first_join }
    }

    /// Such a node belongs to no job.
    pub fn is_join(&self, node: NodeId) -> bool {
        node >= self.first_join
    }
}

/// Gives links, each with the node that it leaves.
struct Linker<'a> {
    jobs: &'a Jobs,
    duration: &'a Column<NodeId, Nanos>,
    edges: &'a Column<DependencyId, Dependency>,
}

impl Linker<'_> {
    /// From as far into `job` as it had come at the time `ready`.
    fn leaving(
        &self,
        job: JobId,
        ready: Nanos,
        to: NodeId,
        edge: Option<DependencyId>,
    ) -> (NodeId, Link) {
        if self.jobs.all[job].is_driver() {
            return (NodeId::end_of(job), Link { to, delay: 0, edge });
        }
        let (node, span) = (NodeId::start_of(job), self.jobs.all[job].span);
        let share = ready.saturating_sub(span.start) as f64 / span.duration().max(1) as f64;
        let delay = (self.duration[node] as f64 * share.min(1.0)).round() as Nanos;
        (node, Link { to, delay, edge })
    }

    fn of_edge(&self, id: DependencyId) -> (NodeId, Link) {
        let edge = &self.edges[id];
        self.leaving(edge.from, edge.ready, NodeId::start_of(edge.to), Some(id))
    }

    /// A job lies between its driver's start and, if the driver waited for it, its end.
    fn of_nesting(&self, id: JobId) -> [Option<(NodeId, Link)>; 3] {
        let (job, start) = (&self.jobs.all[id], NodeId::start_of(id));
        let plain = |to| Link { to, delay: 0, edge: None };
        let awaited_by = job.parent.filter(|&it| job.span.end <= self.jobs.all[it].span.end);
        [
            job.is_driver().then(|| (start, plain(NodeId::end_of(id)))),
            job.parent.map(|driver| (NodeId::start_of(driver), plain(start))),
            awaited_by.map(|driver| self.leaving(id, job.span.end, NodeId::end_of(driver), None)),
        ]
    }

    fn of_joins(&self, joins: &[Join], first: NodeId) -> Vec<(NodeId, Link)> {
        let node_of = |join: usize| NodeId::from_index(first.index() + join);
        let mut links = Vec::new();
        for (index, join) in joins.iter().enumerate() {
            let node = node_of(index);
            for &earlier in &join.after_joins {
                links.push((node_of(earlier), Link { to: node, delay: 0, edge: None }));
            }
            for &(job, ready) in &join.after_jobs {
                links.push(self.leaving(job, ready, node, None));
            }
            for held in &join.holds {
                // The edge lets a path that comes this way say why.
                let edge = Some(self.listed_as(held));
                links.push((node, Link { to: NodeId::start_of(held.to), delay: 0, edge }));
            }
        }
        links
    }

    /// The edge itself, or the one before it of which it was a repeat.
    fn listed_as(&self, edge: &Dependency) -> DependencyId {
        let place = self.edges.binary_search_by_key(&sort_key(edge), sort_key);
        DependencyId::from_index(place.unwrap_or_else(|after| after - 1))
    }
}

fn sort_key(edge: &Dependency) -> (JobId, JobId, Reverse<(Nanos, Option<StrId>)>, Cause) {
    (edge.to, edge.from, Reverse((edge.ready, edge.path())), edge.cause)
}

/// Keeps one edge for each file, and an inferred one only where no file says as much.
fn without_repeats(mut edges: Vec<Dependency>) -> Column<DependencyId, Dependency> {
    edges.order_by_key(sort_key);
    edges.dedup_by(|edge, kept| {
        (edge.to, edge.from) == (kept.to, kept.from)
            && (edge.cause == kept.cause || edge.is_inferred())
    });
    edges.into()
}

/// Only a damaged file can hold a cycle, whose nodes are left out.
fn topological_order(links: &Groups<NodeId, Link>, node_count: usize) -> Vec<NodeId> {
    let mut unmet = Column::<NodeId, u32>::filled(0, node_count);
    links.all().iter().for_each(|link| unmet[link.to] += 1);
    let mut order: Vec<NodeId> = unmet.ids().filter(|&node| unmet[node] == 0).collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        next += 1;
        for link in &links[node] {
            unmet[link.to] -= 1;
            if unmet[link.to] == 0 {
                order.push(link.to);
            }
        }
    }
    order
}
