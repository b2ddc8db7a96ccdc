//! What the rules and scripts alone make a job wait for, whatever its files show.

use super::{Dependencies, Graph, NodeId, declared, own_work, script};
use crate::analysis::Analysis;
use crate::analysis::structure::JobId;
use crate::model::Column;
use crate::sorting::Sorting;

impl Analysis {
    /// Of these pairs, those whose second job nothing declared keeps from starting before the first
    /// has ended.
    pub(crate) fn unordered_among(&self, mut pairs: Vec<(JobId, JobId)>) -> Vec<(JobId, JobId)> {
        let graph = self.declared_graph();
        let exit = |job| match self.job(job).is_driver() {
            true => NodeId::end_of(job),
            false => NodeId::start_of(job),
        };
        let mut position = Column::<NodeId, usize>::filled(0, graph.duration.len());
        for (index, &node) in graph.order.iter().enumerate() {
            position[node] = index;
        }
        let is_direct = |&(from, to): &(JobId, JobId)| {
            graph.edges_in[to].binary_search_by_key(&from, |&edge| graph.edges[edge].from).is_ok()
        };
        pairs.retain(|pair| !is_direct(pair));
        pairs.order_by_key(|&(from, to)| (position[exit(from)], to));
        pairs.dedup();

        // One sweep follows 64 jobs, each as a bit, as far as the last job that must wait for one.
        let by_source = Vec::from_iter(pairs.chunk_by(|one, other| one.0 == other.0));
        let mut reached = Column::<NodeId, u64>::filled(0, position.len());
        let mut unordered = Vec::new();
        for batch in by_source.chunks(u64::BITS as usize) {
            let first = position[exit(batch[0][0].0)];
            let mut last = first;
            for (bit, pairs) in batch.iter().enumerate() {
                reached[exit(pairs[0].0)] |= 1 << bit;
                let ends = pairs.iter().flat_map(|&(from, to)| [exit(from), NodeId::start_of(to)]);
                last = ends.map(|node| position[node]).fold(last, usize::max);
            }
            let swept = graph.order.get(first..=last).unwrap_or_default();
            for &node in swept {
                for link in graph.links[node].iter().filter(|link| position[link.to] <= last) {
                    reached[link.to] |= reached[node];
                }
            }
            for (bit, pairs) in batch.iter().enumerate() {
                let is_free =
                    |pair: &&(_, JobId)| reached[NodeId::start_of(pair.1)] >> bit & 1 == 0;
                unordered.extend(pairs.iter().filter(is_free));
            }
            swept.iter().for_each(|&node| reached[node] = 0);
        }
        unordered
    }

    fn declared_graph(&self) -> Graph {
        let (structure, mut found) = (self.structure(), Dependencies::default());
        declared::add(structure, &mut found);
        for driver in self.jobs.families() {
            let family = self.jobs.children(driver);
            match script::cause_in(structure, driver) {
                Some(cause) => script::add(structure, family, cause, &mut found),
                None => own_work::add(structure, family, &mut found),
            }
        }
        Graph::new(&self.jobs, &self.needs, found.edges, &found.joins)
    }
}
