//! Clang's `-ftime-trace`.

use super::request::{Request, major_version};
use super::{Plan, Source};
use std::path::{Path, PathBuf};

/// Clang 9 has the flag too, but announces each trace on standard error.
const FIRST_QUIET_VERSION: u32 = 10;
const FIRST_VERSION_WITH_PATH: u32 = 16;
const SOURCE_EXTENSIONS: [&str; 16] = [
    "ccm", "cxxm", "c++m", "ixx", "c", "cc", "cp", "cpp", "cxx", "c++", "C", "CPP", "cppm", "m",
    "mm", "ii",
];
/// The driver prints or stores the command line, compiles nothing, or is only asked a question.
const UNTOUCHABLE: [&str; 7] = ["-v", "-###", "-E", "-M", "-MM", "-fsyntax-only", "--version"];
const UNTOUCHABLE_PREFIXES: [&str; 8] = [
    "-frecord-command-line",
    "-frecord-gcc-switches",
    "-grecord-command-line",
    "-grecord-gcc-switches",
    "-fembed-bitcode",
    "-MJ",
    "-gen-cdb",
    "--driver-mode=cl",
];
const FRONTEND_ACTIONS: [&str; 5] = [
    "-emit-obj",
    "-emit-llvm-bc",
    "-S",
    "-emit-module-interface",
    "-emit-reduced-module-interface",
];
/// With these the driver starts `-cc1` children, and we trace those.
const SEVERAL_JOBS: [&str; 7] = [
    "-fno-integrated-cc1",
    "-fno-integrated-as",
    "-no-integrated-as",
    "-save-temps",
    "--save-temps",
    "--offload",
    "--cuda",
];

pub fn plan(request: &Request<'_>) -> Result<Option<Plan>, String> {
    let is_frontend = request.argument(1) == b"-cc1";
    let output = if is_frontend { frontend_output(request) } else { driver_output(request) };
    let Some(output) = output.filter(|output| output != Path::new("-")) else { return Ok(None) };
    let output = request.resolve(output).filter(|path| !path.exists() || path.is_file());
    let Some(beside_output) = output.map(|output| output.with_extension("json")) else {
        return Ok(None);
    };

    if let Some(mut path) = request.joined_value("-ftime-trace=").and_then(|p| request.resolve(p)) {
        path.extend(beside_output.file_name().filter(|_| path.is_dir()));
        return Ok(Plan::asked_for(Source::TimeTrace(path)));
    }
    if request.has(&["-ftime-trace"]) {
        return Ok(Plan::asked_for(Source::TimeTrace(beside_output)));
    }
    // With `-save-temps`, the `-cc1 -S` that reads the bitcode is what optimises it.
    let asks_for_assembly = !is_frontend && request.has(&["-S"]);
    if asks_for_assembly || request.has(&UNTOUCHABLE) || request.has_prefix(&UNTOUCHABLE_PREFIXES) {
        return Ok(None);
    }
    let position = 1 + usize::from(is_frontend);
    match major_version(request.version("clang")?, "clang version") {
        Some(FIRST_VERSION_WITH_PATH..) => {
            let path = request.scratch_path();
            let flag = format!("-ftime-trace={}", path.display());
            Ok(Plan::adding(position, &[&flag], Source::TimeTrace(path)))
        }
        Some(FIRST_QUIET_VERSION..) if beside_output.symlink_metadata().is_ok() => Err(
            "clang before 16 writes its trace beside the object, where a .json file is in the way"
                .into(),
        ),
        Some(FIRST_QUIET_VERSION..) => {
            Ok(Plan::adding(position, &["-ftime-trace"], Source::TimeTrace(beside_output)))
        }
        _ => Err("clang is traced from version 10 on".into()),
    }
}

fn frontend_output(request: &Request<'_>) -> Option<PathBuf> {
    let compiles = request.has(&FRONTEND_ACTIONS);
    request.value("-o").filter(|_| compiles).map(PathBuf::from)
}

/// The object, if the driver compiles exactly one source and so does it in its own process.
fn driver_output(request: &Request<'_>) -> Option<PathBuf> {
    let precompiles = request.has(&["--precompile"]);
    if !(request.has(&["-c"]) || precompiles) || request.has_prefix(&SEVERAL_JOBS) {
        return None;
    }
    let words = request.words();
    let is_source = |&(index, word): &(usize, &String)| {
        let extension = Path::new(word).extension().and_then(|extension| extension.to_str());
        let previous = index.checked_sub(1).map(|previous| words[previous].as_str());
        !word.starts_with('-')
            && extension.is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension))
            && !matches!(
                previous,
                Some("-o" | "-include" | "-MT" | "-MQ" | "-MF" | "-D" | "-Xclang")
            )
    };
    let mut sources = words.iter().enumerate().filter(is_source);
    let (Some((_, source)), None) = (sources.next(), sources.next()) else { return None };
    let language = request.value("-x").or(request.joined_value("-x"));
    if language
        .is_some_and(|language| language.contains("assembler") || language.contains("header"))
    {
        return None;
    }
    let is_output = |word: &&String| word.starts_with("-o") && !word.starts_with("-obj");
    let output = match words.iter().rfind(is_output).map(|word| &word[2..]) {
        Some("") => request.value("-o"),
        None => request.joined_value("--output=").or(request.value("--output")),
        joined => joined,
    };
    output.map(PathBuf::from).or(Some(
        Path::new(Path::new(source).file_name()?).with_extension(if precompiles {
            "pcm"
        } else {
            "o"
        }),
    ))
}
