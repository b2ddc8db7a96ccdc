//! Whatever is written reads back the same, and a damaged file never reads as anything else.

use buildprof_proto::*;
use fastrand::Rng;

/// A record's `Debug` form stands in for it, since those that are read borrow from the reader.
type Lines = Vec<String>;

fn read_all(bytes: &[u8]) -> Result<(Lines, Ending), ReadError> {
    let mut lines = Vec::new();
    let ending = read(bytes, |time, record| {
        if !matches!(record, Record::Header(_)) {
            lines.push(format!("{time} {record:?}"));
        }
        Ok::<_, ReadError>(())
    })?;
    Ok((lines, ending))
}

fn bytes(random: &mut Rng) -> Vec<u8> {
    // Few lengths and letters, so that texts recur; none is UTF-8 for long.
    (0..random.usize(..4)).map(|_| b"a/\xff\0"[random.usize(..4)]).collect()
}

fn record<'a>(random: &mut Rng, [one, other]: &'a [Vec<u8>; 2]) -> Record<'a> {
    let process = random.u32(..4);
    match random.usize(..9) {
        0 => Record::Start(Start { process, parent: process.checked_sub(1), pid: Some(7) }),
        1 => Record::Exec(Exec {
            process,
            argv: (0..random.usize(..4)).map(|_| bytes(random)).collect(),
            exe: one.clone(),
            cwd: other.clone(),
            interpreter: vec![bytes(random)],
            response_files: vec![ResponseFile { argument: 1, content: bytes(random) }],
            slots: Some(SlotSettings { count: Some(random.i32(-2..3)), ..SlotSettings::default() }),
            binds: vec![Bind { seen: one.clone(), real: other.clone() }],
        }),
        2 => Record::Exit(Exit {
            process,
            code: random.bool().then(|| random.i32(-1..2)),
            usage: Some(Usage { user_ns: random.bool().then_some(0), ..Usage::default() }),
            ..Exit::default()
        }),
        3 => Record::Samples(vec![Sample { process, cpu_ns: random.u64(..), rss_bytes: 0 }]),
        4 => Record::Connect(Connect { process, address: one.clone() }),
        5 => Record::Imported(Imported::Label(Label { process, text: one.clone() })),
        6 => Record::Phase(Phase {
            process,
            source: "clang",
            name: one,
            detail: other,
            thread: random.bool().then(|| random.u64(..2)),
            // Longer than the gaps between records, so that phases overlap without nesting.
            duration_ns: random.u64(..500),
            total_depth: (random.u8(..4) == 0).then(|| random.u32(..3)),
        }),
        _ => Record::File(FileEvent {
            process,
            op: random.choice(FileOp::ALL).unwrap(),
            flags: FileFlags::from_bits_retain(random.u8(..)),
            path: one,
            to: random.bool().then_some(other),
        }),
    }
}

fn random_recording(seed: u64) -> (Vec<u8>, Lines) {
    let mut random = Rng::with_seed(seed);
    let (mut writer, mut lines) = (Writer::new(Vec::new(), Header::default()).unwrap(), Vec::new());
    for _ in 0..random.usize(..80) {
        let texts = [bytes(&mut random), bytes(&mut random)];
        let (time, record) = (random.u64(..1000), record(&mut random, &texts));
        lines.push(format!("{time} {record:?}"));
        writer.write(time, record).unwrap();
        if random.u8(..16) == 0 {
            writer.flush().unwrap();
        }
    }
    writer.write(1000, Record::End).unwrap();
    lines.push("1000 End".to_owned());
    (writer.finish().unwrap(), lines)
}

#[test]
fn records_survive_the_round_trip() {
    for seed in 0..200 {
        let (bytes, lines) = random_recording(seed);
        assert_eq!(read_all(&bytes), Ok((lines, Ending::Whole)), "seed {seed}");
    }
}

#[test]
fn many_rules_come_back_whole_in_several_parts() {
    let rule = |n| Rule { targets: vec![n], inputs: vec![n * 8; 9], ..Rule::default() };
    let rules = Rules {
        folder: Some(b"/out".into()),
        names: (0..20_000).map(|n| format!("target{n}").into()).collect(),
        rules: (0..20_000).map(rule).collect(),
        duties: vec![Duty { rule: Some(7), ..Duty::default() }],
        ..Rules::default()
    };
    let mut writer = Writer::new(Vec::new(), Header::default()).unwrap();
    writer.write(0, Record::Rules(rules.clone())).unwrap();
    let (mut joined, mut parts) = (Rules::default(), 0);
    read(&writer.finish().unwrap(), |_, record| {
        if let Record::Rules(part) = record {
            prost::Message::merge(&mut joined, &prost::Message::encode_to_vec(&part)[..]).unwrap();
            parts += 1;
        }
        Ok::<_, ReadError>(())
    })
    .unwrap();
    assert!(joined == rules && parts > 5, "{parts} parts");
}

#[test]
fn a_cut_at_any_byte_gives_the_records_before_it() {
    let (bytes, lines) = random_recording(3);
    let mut most = 0;
    for length in (0..bytes.len()).filter(|&length| is_recording(&bytes[..length])) {
        let (read, ending) = read_all(&bytes[..length]).unwrap();
        assert!(
            ending == Ending::Unfinished && lines.starts_with(&read) && read.len() >= most,
            "at {length}"
        );
        most = read.len();
    }
    assert!(most > 20 && most == lines.len());
}

#[test]
fn a_flipped_bit_never_gives_a_record_that_was_not_written() {
    for seed in 0..500 {
        let (mut bytes, lines) = random_recording(seed % 10);
        let mut random = Rng::with_seed(seed);
        let at = random.usize(..bytes.len());
        bytes[at] ^= 1 << random.u8(..8);
        if let Ok((read, ending)) = read_all(&bytes) {
            assert!(lines.starts_with(&read), "seed {seed}");
            assert!(ending != Ending::Whole || read == lines, "seed {seed}");
        }
    }
}

#[test]
fn paths_survive_the_writer_forgetting_its_strings() {
    let path = |index: usize| format!("/{:09999}", index % 4000).into_bytes();
    let mut writer = Writer::new(Vec::new(), Header::default()).unwrap();
    // 40 MB of distinct paths, and then the first of them again. Each comes twice, since a known
    // path is written another way.
    for index in (0..4100).flat_map(|index| [index, index]) {
        let (op, flags) = (FileOp::Read, FileFlags::empty());
        let event = FileEvent { process: 0, op, flags, path: &path(index), to: None };
        writer.write(index as u64, Record::File(event)).unwrap();
    }
    let mut matching = 0;
    read(&writer.finish().unwrap(), |time, record| {
        matching +=
            usize::from(matches!(record, Record::File(event) if event.path == path(time as usize)));
        Ok::<_, ReadError>(())
    })
    .unwrap();
    assert_eq!(matching, 2 * 4100);
}

#[test]
fn a_command_larger_than_a_chunk_survives() {
    let mut random = Rng::with_seed(0);
    let argv = (0..6).map(|_| (0..100_000).map(|_| random.u8(1..)).collect()).collect();
    let exec = Record::Exec(Exec { argv, ..Exec::default() });
    let mut writer = Writer::new(Vec::new(), Header::default()).unwrap();
    writer.write(0, exec.clone()).unwrap();
    assert_eq!(read_all(&writer.finish().unwrap()).unwrap().0, [format!("0 {exec:?}")]);
}

/// Our first packet, then an uncompressed one whose event has the header `header`.
fn with_header(header: &[u8]) -> Vec<u8> {
    let wrap = |tag: &[u8], body: &[u8]| [tag, &[body.len() as u8], body].concat();
    let event = wrap(b"\xea\xea\x04", &wrap(b"\x0a", header));
    let packet = [b"\x40\x00\x50\x01", &wrap(b"\x5a", &event)[..]].concat();
    let ours = Writer::new(Vec::new(), Header::default()).unwrap().finish().unwrap();
    [&ours[..2 + usize::from(ours[1])], &wrap(b"\x0a", &packet)].concat()
}

#[test]
fn a_newer_format_names_the_release_that_reads_it() {
    let message = read_all(&with_header(b"\x08\x02\x12\x053.1.4")).unwrap_err().to_string();
    assert!(
        message.contains("format 2") && message.contains("buildprof 3.1.4 or later"),
        "{message}"
    );
}

#[test]
fn a_field_that_a_later_release_adds_is_passed_over() {
    assert_eq!(
        read_all(&with_header(b"\x08\x01\xf8\x07\x01")),
        Ok((Vec::new(), Ending::Unfinished))
    );
}
