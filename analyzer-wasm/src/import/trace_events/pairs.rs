//! Joins begin and end events into spans.

use super::{Scalar, Span};
use crate::sorting::Sorting;
use foldhash::HashMap;

/// The events that may close one another.
#[derive(PartialEq, Eq, Hash)]
pub enum Scope<'a> {
    Thread { pid: Scalar<'a>, tid: Scalar<'a> },
    Async { pid: Scalar<'a>, category: Scalar<'a>, id: Scalar<'a>, name: Scalar<'a> },
}

pub enum Mark<'a> {
    Begin(Box<Span<'a>>),
    /// Its time, and its name and id if it has them.
    End(i64, Box<[Scalar<'a>; 2]>),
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
        self.marks.order_by_key(|(scope, _)| *scope);
        for marks in self.marks.chunk_by_mut(|a, b| a.0 == b.0) {
            if !pair_as_written(marks) {
                marks.order_by_key(|(_, mark)| mark.time());
            }
        }
        let (mut spans, mut open, mut strays) = (Vec::<Span>::new(), Open::default(), 0);
        let mut current_scope = 0;
        for (scope, mark) in self.marks {
            if std::mem::replace(&mut current_scope, scope) != scope {
                open = Open::default();
            }
            match mark {
                Mark::Begin(span) => {
                    open.add(spans.len(), &span);
                    spans.push(*span);
                }
                Mark::End(time, marks) => match open.close(*marks, &spans) {
                    Some(index) => spans[index].end = Some(time),
                    None => strays += 1,
                },
            }
        }
        (spans, strays)
    }
}

/// The indexes of one scope's open spans, in several stacks. A span that was closed through one
/// stays in the others until it comes to the top.
#[derive(Default)]
struct Open<'a> {
    all: Vec<usize>,
    by_name: HashMap<Scalar<'a>, Vec<usize>>,
    by_name_and_id: HashMap<[Scalar<'a>; 2], Vec<usize>>,
}

impl<'a> Open<'a> {
    fn add(&mut self, index: usize, span: &Span<'a>) {
        self.all.push(index);
        self.by_name.entry(span.name.clone()).or_default().push(index);
        if span.id != Scalar::Missing {
            self.by_name_and_id
                .entry([span.name.clone(), span.id.clone()])
                .or_default()
                .push(index);
        }
    }

    /// Go and webpack interleave spans on one thread, so an end closes the nearest span of its own
    /// id or name, and the innermost one only if there is none.
    fn close(&mut self, name_and_id: [Scalar<'a>; 2], spans: &[Span]) -> Option<usize> {
        let pop_open = |stack: &mut Vec<usize>| {
            std::iter::from_fn(|| stack.pop()).find(|&index| spans[index].end.is_none())
        };
        (self.by_name_and_id.get_mut(&name_and_id).and_then(pop_open))
            .or_else(|| self.by_name.get_mut(&name_and_id[0]).and_then(pop_open))
            .or_else(|| pop_open(&mut self.all))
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
