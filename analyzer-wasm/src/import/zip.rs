//! Finds the one trace in a zip archive, which is how GitHub hands out an artifact.

use super::unpack::{Unpacked, Unpacker};
use super::{ImportError, is_trace, malformed, near_miss};
use crate::text::{printable, shortened};
use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};
use std::io::Read;

const NAMES_SHOWN: usize = 5;
const NAME_CHARS_SHOWN: usize = 100;

type Archive<'a> = ZipSliceArchive<&'a [u8]>;

pub fn is_zip(bytes: &[u8]) -> bool {
    // An archive starts with its first entry or, if it is empty, with its end.
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

/// Files are told by their content, so those that are no trace may lie beside it.
pub fn only_trace(
    bytes: &[u8],
    layers_left: usize,
    unpacker: &mut Unpacker,
) -> Result<Unpacked<'static>, ImportError> {
    let archive = ZipArchive::from_slice(bytes).map_err(|_| cut_or_damaged())?;
    let files = files_of(&archive)?;
    let sizes = files.iter().map(|file| file.uncompressed_size_hint());
    unpacker.spend(sizes.fold(0, u64::saturating_add))?;

    let (mut trace, mut trace_names, mut other_names) = (None, Vec::new(), Vec::new());
    for file in &files {
        let name = name_of(file);
        match unpacker.unpack(extract(&archive, file)?.into(), layers_left) {
            Ok(content) if is_trace(&content.bytes) => {
                trace.get_or_insert(content);
                trace_names.push(name);
            }
            Ok(content) => other_names.push(match near_miss(&content.bytes) {
                Some(what) => format!("{name} ({what})"),
                None => name,
            }),
            // An archive within this one, such as a jar, that has no trace to give.
            Err(ImportError::Malformed(cause)) => other_names.push(format!("{name} ({cause})")),
            Err(over_limit) => return Err(over_limit),
        }
    }
    match (trace, trace_names.len()) {
        (Some(trace), 1) => Ok(trace),
        (Some(_), count) => Err(malformed(format!(
            "the zip archive holds {count} traces ({}): unpack it, and open one of them",
            list(&trace_names)
        ))),
        (None, _) if other_names.is_empty() => Err(malformed("the zip archive holds no files")),
        (None, _) => {
            Err(malformed(format!("the zip archive holds no trace, only {}", list(&other_names))))
        }
    }
}

fn files_of<'a>(archive: &'a Archive) -> Result<Vec<ZipFileHeaderRecord<'a>>, ImportError> {
    let entries: Result<Vec<_>, _> = archive.entries().collect();
    let mut entries = entries.map_err(|_| cut_or_damaged())?;
    // Entries that share their bytes could make a small archive take any time.
    let packed_sizes = entries.iter().map(|entry| entry.compressed_size_hint());
    let overlap = packed_sizes.fold(0, u64::saturating_add) > archive.get_ref().len() as u64;
    if overlap || (entries.len() as u64) < archive.entries_hint() {
        return Err(cut_or_damaged());
    }
    entries.retain(|entry| !entry.is_dir() && !is_macos_litter(entry.file_path().as_bytes()));
    Ok(entries)
}

fn is_macos_litter(path: &[u8]) -> bool {
    path.split(|&byte| byte == b'/').any(|part| part == b"__MACOSX" || part == b".DS_Store")
}

fn extract(archive: &Archive, file: &ZipFileHeaderRecord) -> Result<Vec<u8>, ImportError> {
    let refusal = |why: &str| malformed(format!("{} in the zip archive {why}", name_of(file)));
    if file.flags().is_encrypted() {
        return Err(refusal("is encrypted: unpack it with its password first"));
    }
    let entry = archive.get_entry(file.wayfinder()).map_err(|_| refusal("is damaged"))?;
    let content: Box<dyn Read> = match file.compression_method() {
        CompressionMethod::STORE => Box::new(entry.data()),
        CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.data())),
        method => {
            let method = method.name().unwrap_or("an unknown method");
            return Err(refusal(&format!("is compressed with {method}: unpack it first")));
        }
    };
    // The limits were checked against the stated size. One more byte shows that it was false.
    let size = file.uncompressed_size_hint();
    let mut bytes = Vec::with_capacity(size as usize);
    let mut summed = CrcReader::new(content.take(size + 1));
    let is_whole = summed.read_to_end(&mut bytes).is_ok_and(|count| count as u64 == size);
    if !is_whole || summed.crc().sum() != file.crc32() {
        return Err(refusal("is damaged"));
    }
    Ok(bytes)
}

fn cut_or_damaged() -> ImportError {
    malformed("the zip archive is cut short or damaged")
}

fn name_of(file: &ZipFileHeaderRecord) -> String {
    let path = String::from_utf8_lossy(file.file_path().as_bytes());
    format!("`{}`", printable(&shortened(&path, NAME_CHARS_SHOWN)))
}

fn list(names: &[String]) -> String {
    match names.split_at_checked(NAMES_SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
