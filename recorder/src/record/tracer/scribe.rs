//! The thread that writes the spool, and publishes it if the front process is gone.

use super::errands::spawn_helper;
use super::fault::describe_panic;
use super::journal::{Entries, Entry, notice};
use super::sampler::Sampler;
use super::session::Session;
use super::stamps::Stamper;
use crate::record::additions::Additions;
use crate::record::clock::{Clock, own_cpu_ns};
use crate::record::control::{Control, Message};
use crate::record::fast_path::records;
use crate::record::key::Key;
use crate::record::output::Output;
use crate::record::{Settings, limits};
use buildprof_analyzer::tools::writes_profile;
use buildprof_proto::{
    Cost, FileEvent, FileFlags, FileOp, Header, NoticeKind, Phase, Record, Writer,
};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::{env, fs::File, io, path::Path};

const FLUSH_PERIOD_NS: u64 = 900_000_000;
/// An open takes far longer. With it, a varint's first byte is constant and compresses away.
const READ_TIME_STEP_NS: u64 = 128;

pub fn header(settings: &Settings, cwd: &Path, session: &Session) -> Header {
    Header {
        command: settings.command.iter().map(|word| word.as_bytes().to_vec()).collect(),
        cwd: cwd.as_os_str().as_bytes().to_vec(),
        commit: settings.commit.clone().unwrap_or_default(),
        compiler_traces: settings.compiler_traces,
        declared_order: settings.declared_order,
        ..header_of(session)
    }
}

fn header_of(session: &Session) -> Header {
    Header {
        recorder_version: env!("CARGO_PKG_VERSION").into(),
        cores: limits::count_cores(&session.limits),
        memory_bytes: session.limits.memory_bytes,
        limits: Some(session.limits.clone()),
        architecture: env::consts::ARCH.into(),
        unix_time_ns: Some(session.journal.clock.zero_unix_ns),
        file_events: session.filtered,
        fast_path: session.fast_path.is_some(),
        stamps: session.filtered,
        key_id: session.looker.key.map(Key::id),
        ..Header::default()
    }
}

/// The scribe's line to the front process.
pub struct Front<'a> {
    pub control: Control,
    /// Set once the front has been told whether the build may start.
    pub has_answer: &'a OnceLock<()>,
}

pub fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    header: Header,
    session: &Session,
    entries: Entries,
    output: &'scope Output,
    front: Front<'scope>,
) -> io::Result<ScopedJoinHandle<'scope, ()>> {
    let (clock, stamper, guest) =
        (session.journal.clock, stamper_of(session), session.guest.clone());
    thread::Builder::new().spawn_scoped(scope, move || {
        front.has_answer.wait();
        let control = front.control;
        let mut programs = Programs::default();
        let write_all = || {
            let writer = Writer::new(&output.spool, header)?;
            Scribe::new(writer, clock, stamper, Some(&control)).run(entries, &mut programs)
        };
        match catch_unwind(AssertUnwindSafe(write_all)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => {
                let place = output.folder.parent().unwrap_or(&output.folder).display();
                control.send(&Message::Fault(format!("cannot write in {place}: {error}")));
            }
            Err(panic) => control.send(&Message::Fault(describe_panic(panic.as_ref()))),
        }
        let parts = guest.map_or(Vec::new(), |guest| guest.leave(&output.folder));
        let additions = Additions { parts, may_have_profiles: programs.any_writes_profile };
        if let Err(error) = additions.leave_for_front(output) {
            control.send(&Message::AdditionsLost(error.to_string()));
        }
        control.send(&Message::Finished);
        if control.receive().is_some() {
            return;
        }
        if programs.any_has_started && !output.is_special() {
            let _ = output.publish_unless_empty();
        } else {
            output.discard();
        }
    })
}

/// Each guest finds out for itself where the spool ends.
pub fn start_for_guests(session: &Session, entries: Entries, spool: Arc<File>) -> io::Result<()> {
    let (header, clock, stamper) = (header_of(session), session.journal.clock, stamper_of(session));
    spawn_helper(move || {
        let scribe = Writer::new(&*spool, header).map(|it| Scribe::new(it, clock, stamper, None));
        let _ = scribe.and_then(|scribe| scribe.run(entries, &mut Programs::default()));
    })
}

fn stamper_of(session: &Session) -> Option<Stamper> {
    session.filtered.then(|| Stamper::new(session.looker, session.mounts.danger()))
}

/// What the scribe has seen of the build's programs.
#[derive(Default)]
struct Programs {
    any_has_started: bool,
    any_writes_profile: bool,
}

struct Scribe<'a> {
    writer: Writer<&'a File>,
    clock: Clock,
    sampler: Sampler,
    stamper: Option<Stamper>,
    front: Option<&'a Control>,
    /// When the build ended, if all of it was seen.
    end_ns: Option<u64>,
    /// The first comes at once, so the front finds a process without inflating a whole chunk.
    next_flush_ns: u64,
}

impl<'a> Scribe<'a> {
    fn new(
        writer: Writer<&'a File>,
        clock: Clock,
        stamper: Option<Stamper>,
        front: Option<&'a Control>,
    ) -> Self {
        Self {
            writer,
            clock,
            sampler: Sampler::default(),
            stamper,
            front,
            end_ns: None,
            next_flush_ns: 0,
        }
    }

    fn run(mut self, entries: Entries, programs: &mut Programs) -> io::Result<()> {
        for batch in entries {
            for entry in batch {
                if let Entry::Record(_, Record::Exec(exec)) = &entry {
                    programs.any_has_started = true;
                    programs.any_writes_profile |=
                        exec.argv.first().is_some_and(|it| writes_profile(it));
                }
                self.write(entry)?;
            }
            self.write_stamps()?;
            let now_ns = self.clock.now_ns();
            if now_ns >= self.next_flush_ns && self.end_ns.is_none() {
                self.next_flush_ns = now_ns + FLUSH_PERIOD_NS;
                self.mark_time()?;
                self.writer.flush()?;
            }
        }
        self.stamper.iter_mut().for_each(Stamper::finish);
        self.write_stamps()?;
        match self.end_ns {
            Some(time_ns) => self.writer.write(time_ns, Record::End)?,
            None => self.mark_time()?,
        }
        self.writer.finish().map(drop)
    }

    /// They have no time of their own, and must not make the recording longer.
    fn write_stamps(&mut self) -> io::Result<()> {
        let records = self.stamper.as_mut().map_or(Vec::new(), Stamper::take_records);
        records.into_iter().try_for_each(|record| self.writer.write(0, record))
    }

    /// Shows that the recording was still going, should it end here.
    fn mark_time(&mut self) -> io::Result<()> {
        self.writer.write(self.clock.now_ns(), Record::Samples(Vec::new()))
    }

    fn write(&mut self, mut entry: Entry) -> io::Result<()> {
        if let Some(stamper) = &mut self.stamper {
            match &mut entry {
                Entry::File(time_ns, call) => stamper.on_call(call, *time_ns),
                Entry::SystemRead(time_ns, _, path) => stamper.on_read(path, *time_ns),
                Entry::Record(_, Record::Rules(part)) => stamper.on_rules(part),
                Entry::Record(_, Record::Exit(exit)) => stamper.on_exit(exit.process),
                _ => {}
            }
        }
        match entry {
            Entry::BuildScript(script) => {
                if let Some(stamper) = &mut self.stamper {
                    stamper.on_build_script(script);
                }
                Ok(())
            }
            Entry::Record(time_ns, record) => self.writer.write(time_ns, record),
            Entry::File(time_ns, call) => {
                let (process, op, flags, to) =
                    (call.process, call.op, call.flags, call.to.as_deref());
                let event = FileEvent { process, op, flags, path: living_name(&call.path), to };
                self.writer.write(time_ns, Record::File(event))
            }
            Entry::SystemRead(time_ns, process, path) => self.write_read(time_ns, process, &path),
            Entry::Reads(process, bytes) => self.write_reads(process, &bytes),
            Entry::Phase(time_ns, phase, [name, detail]) => self
                .writer
                .write(time_ns, Record::Phase(Phase { name: &name, detail: &detail, ..phase })),
            Entry::Sample(live) => {
                let now_ns = self.clock.now_ns();
                match self.sampler.sample(now_ns, &live) {
                    samples if samples.is_empty() => Ok(()),
                    samples => self.writer.write(now_ns, Record::Samples(samples)),
                }
            }
            Entry::Flush(live, _written) => {
                self.sampler.make_due();
                self.write(Entry::Sample(live))?;
                self.stamper.iter_mut().for_each(Stamper::finish);
                self.write_stamps()?;
                self.mark_time()?;
                self.writer.flush()
            }
            Entry::Fault(cause) => {
                let record = notice(NoticeKind::RecorderFault, None, &cause);
                self.front.inspect(|front| front.send(&Message::Fault(cause)));
                self.writer.write(self.clock.now_ns(), record)
            }
            Entry::Whole(end_ns, cost) => {
                self.end_ns = Some(end_ns);
                self.writer.write(end_ns, Record::Cost(Cost { cpu_ns: own_cpu_ns(), ..cost }))
            }
        }
    }

    fn write_reads(&mut self, process: u32, bytes: &[u8]) -> io::Result<()> {
        let (now_ns, mut written) = (self.clock.now_ns(), Ok(()));
        let parsed = records::parse(bytes, |monotonic_ns, path| {
            let time_ns = self.clock.since_zero(monotonic_ns).min(now_ns);
            self.stamper.iter_mut().for_each(|stamper| stamper.on_read(path, now_ns));
            if written.is_ok() {
                written = self.write_read(time_ns, process, living_name(path));
            }
        });
        written?;
        parsed.or_else(|_| {
            self.writer.write(now_ns, notice(NoticeKind::ReadsLost, Some(process), ""))
        })
    }

    /// Rounds up, so that a read which saw a change stays the later of the two.
    fn write_read(&mut self, time_ns: u64, process: u32, path: &[u8]) -> io::Result<()> {
        let (op, flags) = (FileOp::Read, FileFlags::empty());
        let event = FileEvent { process, op, flags, path, to: None };
        self.writer.write(time_ns.next_multiple_of(READ_TIME_STEP_NS), Record::File(event))
    }
}

/// The kernel marks the path of a file that was removed between its opening and our look at it.
fn living_name(path: &[u8]) -> &[u8] {
    let exists = || Path::new(OsStr::from_bytes(path)).exists();
    path.strip_suffix(b" (deleted)").filter(|_| !exists()).unwrap_or(path)
}
