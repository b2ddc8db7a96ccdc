//! Copies processes, and all that is known of them, from one build into another.

use crate::model::{
    Build, Calls, Column, Connect, Duty, Exec, Extras, FileEvent, Nanos, Notice, Phase, ProcessId,
    Rulebook, Sample, Stamp, StrId, Timing, Watch,
};

pub(super) struct Graft<'a> {
    pub from: &'a Build,
    pub into: &'a mut Build,
    /// Where the clock of `from` starts on that of `into`.
    shift: i64,
    texts: Column<StrId, Option<StrId>>,
    /// What each process that was copied has become.
    pub copies: Column<ProcessId, Option<ProcessId>>,
}

impl<'a> Graft<'a> {
    pub fn new(from: &'a Build, into: &'a mut Build, shift: i64) -> Self {
        let texts = Column::filled(None, from.strings.count());
        Self { from, into, shift, texts, copies: Column::filled(None, from.processes.count()) }
    }

    pub fn time(&self, time: Nanos) -> Nanos {
        time.saturating_add_signed(self.shift)
    }

    pub fn text(&mut self, text: StrId) -> StrId {
        let (from, into) = (&self.from.strings, &mut self.into.strings);
        *self.texts[text].get_or_insert_with(|| into.intern(from.bytes(text)))
    }

    fn texts(&mut self, texts: &[StrId]) -> Vec<StrId> {
        texts.iter().map(|&text| self.text(text)).collect()
    }

    pub fn process(&mut self, process: ProcessId, parent: Option<ProcessId>) -> ProcessId {
        let from = &self.from.processes;
        let (start, end) = (self.time(from.start[process]), self.time(from.end[process]));
        let copy = self.into.processes.push(parent, from.pid[process], start);
        for exec in &from.execs[process] {
            let exec = self.exec(exec);
            self.into.processes.add_exec(copy, exec);
        }
        self.into.processes.cwd[copy] = self.text(from.cwd[process]);
        self.into.processes.name[copy] = self.text(from.name[process]);
        self.into.processes.usage.set(copy, from.usage.get(process));
        self.into.processes.finish(copy, end, from.status[process]);
        self.copies[process] = Some(copy);
        copy
    }

    pub fn exec(&mut self, exec: &Exec) -> Exec {
        let from = exec.extras();
        let mut extras = Extras { slots: from.slots, ..Extras::default() };
        extras.interpreter = self.texts(&from.interpreter);
        for &(argument, content) in &from.response_files {
            extras.response_files.push((argument, self.text(content)));
        }
        for &(seen, real) in &from.binds {
            extras.binds.push((self.text(seen), self.text(real)));
        }
        Exec {
            start: self.time(exec.start),
            argv: self.texts(&exec.argv).into(),
            exe: self.text(exec.exe),
            cwd: self.text(exec.cwd),
            extras: extras.unless_empty(),
        }
    }

    pub fn file_event(&mut self, event: FileEvent, process: ProcessId) {
        let (time, path, to) = (self.time(event.time), self.text(event.path), self.text(event.to));
        self.into.files.push(FileEvent { time, process, path, to, ..event });
    }

    pub fn phase(&mut self, phase: &Phase, process: ProcessId) {
        let [source, name, detail] =
            [phase.source, phase.name, phase.detail].map(|it| self.text(it));
        let timing = phase.start().map_or(phase.timing, |start| Timing::From(self.time(start)));
        self.into.phases.push(Phase { process, source, name, detail, timing, ..*phase });
    }

    /// All else that is known of the processes which have been copied.
    pub fn facts(&mut self) {
        let from = self.from;
        for event in from.files.iter() {
            if let Some(process) = self.copies[event.process] {
                self.file_event(event, process);
            }
        }
        for phase in from.phases.iter() {
            if let Some(process) = self.copies[phase.process] {
                self.phase(phase, process);
            }
        }
        for sample in &from.samples {
            if let Some(process) = self.copies[sample.process] {
                self.into.samples.push(Sample { time: self.time(sample.time), process, ..*sample });
            }
        }
        for calls in &from.calls {
            if let Some(process) = self.copies[calls.process] {
                let name = self.text(calls.name);
                self.into.calls.push(Calls { process, name, ..*calls });
            }
        }
        for connect in &from.connects {
            if let Some(process) = self.copies[connect.process] {
                let (time, address) = (self.time(connect.time), self.text(connect.address));
                self.into.connects.push(Connect { time, process, address });
            }
        }
        for notice in &from.notices {
            let process = notice.process.and_then(|process| self.copies[process]);
            if process.is_some() == notice.process.is_some() {
                self.into.notices.push(Notice { process, ..notice.clone() });
            }
        }
        for book in &from.rulebooks {
            self.rulebook(book);
        }
    }

    fn rulebook(&mut self, book: &Rulebook) {
        let Some(process) = self.copies[book.process] else { return };
        let mut duties = Vec::new();
        for duty in &book.duties {
            let child = self.copies[ProcessId(duty.process)];
            duties.extend(child.map(|child| Duty { process: child.0, ..*duty }));
        }
        let (folder, names) = (self.text(book.folder), self.texts(&book.names));
        let rules = book.rules.clone();
        self.into.rulebooks.push(Rulebook { process, folder, names, rules, duties, ..*book });
    }

    /// The times of the files that the copied events name. Both builds must be of one machine.
    pub fn stamps(&mut self) {
        let from = self.from;
        let has_same_key = from.environment.key_id == self.into.environment.key_id;
        for stamp in &from.stamps {
            if let Some(path) = self.texts[stamp.path] {
                let declared_as = self.text(stamp.declared_as);
                let digest = stamp.digest.filter(|_| has_same_key);
                self.into.stamps.push(Stamp { path, declared_as, digest, ..*stamp });
            }
        }
        for watch in &from.watches {
            if let Some(process) = self.copies[watch.process] {
                let [paths, variables, newest] =
                    [&watch.paths, &watch.variables, &watch.newest].map(|it| self.texts(it));
                let log = self.text(watch.log);
                self.into.watches.push(Watch { process, log, paths, variables, newest });
            }
        }
    }
}

/// How much later than `early` the clock of `late` starts.
pub(super) fn clock_shift(early: u64, late: u64) -> i64 {
    late.wrapping_sub(early) as i64
}
