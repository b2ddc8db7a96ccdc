//! The tool and action behind a unit of work that another build tool logged by name alone.

use super::{Category, identify};

const NO_EXTENSION: &str = "(no extension)";

/// A label starts with a verb, a tool's name or an event's, or else is a file.
pub(crate) fn classify_event(label: &str) -> (&str, Category) {
    let word = label.split_whitespace().next().unwrap_or(label).trim_end_matches(',');
    let has_subject = label.len() > word.len() + 1 && !label[word.len()..].starts_with(',');
    let (tool, name) = identify(word, "");
    let is_named = has_subject || matches!(tool.category, Category::BuildSystem | Category::Link);
    let as_file = classify_outputs(word);
    match word {
        "build" | "vet" | "Compiling" | "Building" if has_subject => (word, Category::Compile),
        "link" | "link-install" | "Linking" if has_subject => (word, Category::Link),
        "Executing" if has_subject => (word, Category::Generate),
        _ if word.contains('/') => as_file,
        _ if !tool.programs.is_empty() && is_named => (name, tool.category),
        _ if as_file.1 != Category::Other => as_file,
        _ => (word, Category::Other),
    }
}

/// A label lists files, of which the first one's ending tells what made it.
pub(crate) fn classify_outputs(label: &str) -> (&str, Category) {
    let first = label.split(", ").next().unwrap_or(label);
    let name = first.rsplit(['/', '\\']).next().unwrap_or(first);
    match name.rfind('.') {
        Some(dot) => (&name[dot..], by_extension(&name[dot + 1..])),
        None => (NO_EXTENSION, Category::Other),
    }
}

fn by_extension(extension: &str) -> Category {
    match extension {
        "o" | "obj" | "pch" | "gch" | "pcm" | "rlib" | "class" => Category::Compile,
        "so" | "dll" | "dylib" | "exe" => Category::Link,
        "a" | "lib" | "jar" => Category::Archive,
        "h" | "c" | "cc" | "cpp" | "inc" => Category::Generate,
        _ => Category::Other,
    }
}
