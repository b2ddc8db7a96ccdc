//! Joins begin and end events into spans.

use super::{Scalar, Span};
use foldhash::HashMap;

/// The events that may close one another.
#[derive(PartialEq, Eq, Hash)]
pub enum Scope<'a> {
    Thread { pid: Scalar<'a>, tid: Scalar<'a> },
    Async { pid: Scalar<'a>, category: Scalar<'a>, id: Scalar<'a>, name: Scalar<'a> },
}

pub enum Mark<'a> {
    Begin(Box<Span<'a>>),
    End(i64),
}

impl Mark<'_> {
    fn time(&self) -> i64 {
        match self {
            Self::Begin(span) => span.start,
            Self::End(time) => *time,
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
        let (mut spans, mut open, mut strays) = (Vec::new(), Vec::new(), 0);
        for (scope, mark) in self.marks {
            match mark {
                Mark::Begin(span) => {
                    open.push((scope, spans.len()));
                    spans.push(*span);
                }
                Mark::End(time) => match open.pop_if(|(open_scope, _)| *open_scope == scope) {
                    Some((_, index)) => spans[index].end = Some(time),
                    None => strays += 1,
                },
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
