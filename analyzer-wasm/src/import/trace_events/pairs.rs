//! Joins begin and end events into spans.

use super::{Scalar, Span};
use foldhash::HashMap;

/// Go interleaves the spans of several goroutines on one thread, so an end closes the nearest span
/// of its own name, if there is one this near.
const NAME_SEARCH_DEPTH: usize = 256;

/// The events that may close one another.
#[derive(PartialEq, Eq, Hash)]
pub enum Scope<'a> {
    Thread { pid: Scalar<'a>, tid: Scalar<'a> },
    Async { pid: Scalar<'a>, category: Scalar<'a>, id: Scalar<'a>, name: Scalar<'a> },
}

pub enum Mark<'a> {
    Begin(Box<Span<'a>>),
    /// Its time, and its name if it has one.
    End(i64, Scalar<'a>),
}

impl Mark<'_> {
    fn time(&self) -> i64 {
        match self {
            Self::Begin(span) => span.start,
            Self::End(time, _) => *time,
        }
    }
}

#[derive(Default)]
pub struct Pairs<'a> {
    scopes: HashMap<Scope<'a>, usize>,
    marks: Vec<(usize, Mark<'a>)>,
}

impl<'a> Pairs<'a> {
    pub fn add(&mut self, scope: Scope<'a>, mark: Mark<'a>) {
        let next = self.scopes.len();
        self.marks.push((*self.scopes.entry(scope).or_insert(next), mark));
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    /// The spans, and the number of ends that closed nothing.
    pub fn finish(mut self) -> (Vec<Span<'a>>, usize) {
        self.marks.sort_by_key(|(scope, _)| *scope);
        for marks in self.marks.chunk_by_mut(|a, b| a.0 == b.0) {
            if !pair_as_written(marks) {
                marks.sort_by_key(|(_, mark)| mark.time());
            }
        }
        let (mut spans, mut open, mut strays) = (Vec::<Span>::new(), Vec::<usize>::new(), 0);
        let mut current_scope = 0;
        for (scope, mark) in self.marks {
            if std::mem::replace(&mut current_scope, scope) != scope {
                open.clear();
            }
            match mark {
                Mark::Begin(span) => {
                    open.push(spans.len());
                    spans.push(*span);
                }
                Mark::End(..) if open.is_empty() => strays += 1,
                Mark::End(time, name) => {
                    let mut nearest = open.iter().rev().take(NAME_SEARCH_DEPTH);
                    let depth = nearest.position(|&index| spans[index].name == name).unwrap_or(0);
                    spans[open.remove(open.len() - 1 - depth)].end = Some(time);
                }
            }
        }
        (spans, strays)
    }
}

/// Whether the file's own order is a sound one. It then settles ties that times cannot, as when
/// clang writes an inner pair before the outer one that began in the same microsecond.
fn pair_as_written(marks: &[(usize, Mark<'_>)]) -> bool {
    // The latest time within each open span.
    let mut open: Vec<i64> = Vec::new();
    marks.iter().all(|(_, mark)| {
        let time = mark.time();
        let in_order = open.last().is_none_or(|&latest| latest <= time);
        if matches!(mark, Mark::Begin(_)) {
            open.push(time);
            return in_order;
        }
        let closes = open.pop().is_some();
        if let Some(outer) = open.last_mut() {
            *outer = time;
        }
        in_order && closes
    })
}
