//! The jobs and their edges as one acyclic graph, in which a driver is a start and an end.

use super::edges::{Edge, EdgeId};
use super::groups::Groups;
use super::jobs::{JobId, Jobs};
use crate::model::{Column, Id, Nanos, define_id};
use std::cmp::Reverse;

define_id! {
    /// Twice a job's id for its start, and one more for a driver's end.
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
    /// `None` for a link between a driver and its own job.
    pub edge: Option<EdgeId>,
}

pub(crate) struct Graph {
    pub edges: Column<EdgeId, Edge>,
    pub edges_in: Groups<JobId, EdgeId>,
    pub edges_out: Groups<JobId, EdgeId>,
    /// Each node's links, those that come earliest first.
    pub links: Groups<NodeId, Link>,
    /// A driver's nodes take no time.
    pub duration: Column<NodeId, Nanos>,
    /// Every node comes after all that link to it.
    pub order: Vec<NodeId>,
}

impl Graph {
    pub fn new(jobs: &Jobs, edges: Vec<Edge>) -> Self {
        let edges = without_repeats(edges);
        let (job_count, node_count) = (jobs.all.len(), jobs.all.len() * 2);
        let numbered = || edges.iter().enumerate().map(|(at, edge)| (EdgeId::from_index(at), edge));
        let edges_in = Groups::new(job_count, numbered().map(|(id, edge)| (edge.to, id)));
        let edges_out = Groups::new(job_count, numbered().map(|(id, edge)| (edge.from, id)));

        let mut duration = Column::filled(0, node_count);
        for job in jobs.leaves() {
            duration[NodeId::start_of(job)] = jobs.all[job].span.duration();
        }
        let leaving = |job: JobId, ready: Nanos| match jobs.all[job].is_driver() {
            true => (NodeId::end_of(job), 0),
            false => (NodeId::start_of(job), ready.saturating_sub(jobs.all[job].span.start)),
        };
        let nesting = (0..job_count).map(JobId::from_index).flat_map(|id| {
            let job = &jobs.all[id];
            let link = |from, to, delay| (from, Link { to, delay, edge: None });
            let (start, (last, delay)) = (NodeId::start_of(id), leaving(id, job.span.end));
            let awaited_by = job.parent.filter(|&driver| job.span.end <= jobs.all[driver].span.end);
            let links = [
                job.is_driver().then(|| link(start, NodeId::end_of(id), 0)),
                job.parent.map(|driver| link(NodeId::start_of(driver), start, 0)),
                awaited_by.map(|driver| link(last, NodeId::end_of(driver), delay)),
            ];
            links.into_iter().flatten()
        });
        let dependencies = numbered().map(|(id, edge)| {
            let (from, delay) = leaving(edge.from, edge.ready);
            (from, Link { to: NodeId::start_of(edge.to), delay, edge: Some(id) })
        });
        let mut links = Groups::new(node_count, dependencies.chain(nesting));
        links.sort_each_by_key(|link| link.delay);
        let order = topological_order(&links, node_count);
        Self { edges, edges_in, edges_out, links, duration, order }
    }
}

/// Keeps one edge for each file, and an inferred one only where no file says as much.
fn without_repeats(mut edges: Vec<Edge>) -> Column<EdgeId, Edge> {
    edges.sort_unstable_by_key(|edge| (edge.to, edge.from, Reverse((edge.ready, edge.path))));
    edges.dedup_by(|edge, kept| {
        (edge.to, edge.from) == (kept.to, kept.from)
            && (edge.path == kept.path || edge.is_inferred())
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
