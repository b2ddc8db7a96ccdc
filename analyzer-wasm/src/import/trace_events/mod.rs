//! Chrome's trace event JSON, as a stream of spans.
//!
//! Reads a bare array (closed or not), an object with `traceEvents`, or one event a line, and of
//! the events `X`, `B`/`E`, `b`/`e` and `S`/`F`. Of a flow it keeps the end. Counters and
//! instants are passed over.

mod cursor;
mod pairs;
mod scalar;

pub use scalar::Scalar;

use super::{ImportError, limits};
use cursor::{Cursor, Halt};
use pairs::{Mark, Pairs, Scope};
use serde::Deserialize;
use serde_json::value::RawValue;

/// Times are nanoseconds on the file's own clock.
pub struct Span<'a> {
    pub name: Scalar<'a>,
    pub category: Scalar<'a>,
    pub pid: Scalar<'a>,
    pub tid: Scalar<'a>,
    pub start: i64,
    /// Absent if it began and never ended.
    pub end: Option<i64>,
    pub is_async: bool,
    pub id: Scalar<'a>,
    pub args: Option<&'a RawValue>,
}

impl<'a> Span<'a> {
    /// Arguments are free-form, so those of another shape count as absent.
    pub fn args<T: Deserialize<'a> + Default>(&self) -> T {
        self.args.and_then(|args| serde_json::from_str(args.get()).ok()).unwrap_or_default()
    }

    /// The file, function or pass that one of LLVM's events is about.
    pub fn detail(&self) -> Scalar<'a> {
        #[derive(Default, Deserialize)]
        struct Args<'a> {
            #[serde(borrow)]
            detail: Scalar<'a>,
        }
        self.args::<Args>().detail
    }
}

/// What a file holds beside its spans.
#[derive(Default)]
pub struct Outline<'a> {
    /// The calendar time of zero, which LLVM's tools give.
    pub beginning_unix_ns: Option<u64>,
    /// The same, as Bazel gives it.
    pub bazel_zero_unix_ns: Option<u64>,
    /// Whether the text stops inside an event, or before its object closes.
    pub cut: bool,
    /// Events without a usable time, and ends that closed nothing.
    pub unusable: usize,
    pub flows: Vec<Flow<'a>>,
}

/// A flow's name, and when it arrived.
pub type Flow<'a> = (Scalar<'a>, i64);

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    ph: Scalar<'a>,
    name: Scalar<'a>,
    cat: Scalar<'a>,
    pid: Scalar<'a>,
    tid: Scalar<'a>,
    ts: Scalar<'a>,
    dur: Scalar<'a>,
    id: Scalar<'a>,
    id2: Scalar<'a>,
    args: Option<&'a RawValue>,
}

/// Calls `visit` with each span, in no particular order.
pub fn read<'a>(
    text: &'a str,
    visit: impl FnMut(Span<'a>) -> Result<(), ImportError>,
) -> Result<Outline<'a>, ImportError> {
    let (outline, pairs) = Default::default();
    let mut reader = Reader { cursor: Cursor::new(text), outline, pairs, visit };
    match reader.document() {
        Ok(()) => {}
        Err(Halt::Cut) => reader.outline.cut = true,
        Err(Halt::Failed(error)) => return Err(error),
    }
    let (spans, stray_ends) = reader.pairs.finish();
    reader.outline.unusable += stray_ends;
    spans.into_iter().try_for_each(reader.visit)?;
    Ok(reader.outline)
}

/// Older versions give the date in another form, and only to the second.
fn bazel_zero(other_data: &RawValue) -> Option<u64> {
    let data: serde_json::Value = serde_json::from_str(other_data.get()).ok()?;
    let date = humantime::parse_rfc3339(data["date"].as_str()?).ok()?;
    date.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos().try_into().ok()
}

struct Reader<'a, V> {
    cursor: Cursor<'a>,
    outline: Outline<'a>,
    pairs: Pairs<'a>,
    visit: V,
}

impl<'a, V: FnMut(Span<'a>) -> Result<(), ImportError>> Reader<'a, V> {
    fn document(&mut self) -> Result<(), Halt> {
        if self.cursor.eat(b'[') || self.starts_with_event() {
            self.events()?;
        } else {
            self.object()?;
        }
        match self.cursor.peek() {
            Some(_) => Err(self.cursor.unexpected("nothing after the end of the trace")),
            None => Ok(()),
        }
    }

    fn starts_with_event(&self) -> bool {
        let mut ahead = self.cursor.clone();
        let mut keys = std::iter::from_fn(|| {
            let key =
                (ahead.eat(b'{') || ahead.eat(b',')).then(|| ahead.value::<Scalar>().ok())??;
            (key.text() != "traceEvents" && ahead.eat(b':')).then_some(())?;
            ahead.value::<&RawValue>().ok().map(|_| key)
        });
        keys.any(|key| key.text() == "ph")
    }

    fn object(&mut self) -> Result<(), Halt> {
        self.cursor.expect(b'{')?;
        while !self.cursor.eat(b'}') {
            let key: Scalar = self.cursor.value()?;
            self.cursor.expect(b':')?;
            match key.text() {
                "traceEvents" => {
                    self.cursor.expect(b'[')?;
                    self.events()?;
                }
                "beginningOfTime" => {
                    let nanos = self.cursor.value::<Scalar>()?.nanos();
                    self.outline.beginning_unix_ns = nanos.and_then(|nanos| nanos.try_into().ok());
                }
                "otherData" => self.outline.bazel_zero_unix_ns = bazel_zero(self.cursor.value()?),
                _ => _ = self.cursor.value::<&RawValue>()?,
            }
            self.cursor.eat(b',');
        }
        Ok(())
    }

    /// The format lets a writer leave the array open, with or without a last comma.
    fn events(&mut self) -> Result<(), Halt> {
        loop {
            while self.cursor.eat(b',') {}
            if self.cursor.eat(b']') {
                return Ok(());
            }
            match self.cursor.peek() {
                Some(b'{') => {
                    let event = self.cursor.value()?;
                    self.event(event)?;
                }
                Some(_) => return Err(self.cursor.unexpected("an event")),
                None => return Ok(()),
            }
        }
    }

    fn event(&mut self, event: Event<'a>) -> Result<(), ImportError> {
        let Event { ph, name, cat: category, pid, tid, ts, dur, id, id2, args } = event;
        let is_async = match ph.text() {
            "X" | "B" | "E" => false,
            "b" | "e" | "S" | "F" => true,
            "f" => {
                self.outline.flows.extend(ts.nanos().map(|time| (name, time)));
                return limits::check_entries(self.outline.flows.len());
            }
            _ => return Ok(()),
        };
        let Some(start) = ts.nanos() else {
            self.outline.unusable += 1;
            return Ok(());
        };
        let id = if id == Scalar::Missing { id2 } else { id };
        let span = Span { name, category, pid, tid, start, end: None, is_async, id, args };
        if ph.text() == "X" {
            let duration = dur.nanos().filter(|&duration| duration >= 0);
            let end = duration.map(|duration| start.saturating_add(duration));
            return (self.visit)(Span { end, ..span });
        }
        let pid = span.pid.clone();
        let scope = match (is_async, span.id.clone()) {
            (false, _) => Scope::Thread { pid, tid: span.tid.clone() },
            (true, id) => {
                // An end may leave out its name, so names tell spans apart only if ids cannot.
                let name = if id == Scalar::Missing { span.name.clone() } else { Scalar::Missing };
                Scope::Async { pid, category: span.category.clone(), id, name }
            }
        };
        let begins = matches!(ph.text(), "B" | "b" | "S");
        self.pairs.add(
            scope,
            if begins {
                Mark::Begin(span.into())
            } else {
                Mark::End(start, Box::new([span.name, span.id]))
            },
        );
        limits::check_entries(self.pairs.len() / 2)
    }
}
