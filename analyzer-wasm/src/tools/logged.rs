//! The tool and action behind a unit of work that another build tool logged by name alone.

use super::{Category, file_name, identify};

/// A label starts with a verb or a tool's name, or else is a file whose ending tells what made it.
pub(crate) fn classify_logged(label: &str) -> (&str, Category) {
    let word = label.split_whitespace().next().unwrap_or(label).trim_end_matches(',');
    let first = file_name(word);
    let has_subject = label.len() > word.len() + 1 && !label[word.len()..].starts_with(',');
    let (tool, name) = identify(first, "");
    let is_named = has_subject || matches!(tool.category, Category::BuildSystem | Category::Link);
    match (first, first.rfind('.')) {
        ("build" | "vet" | "Compiling" | "Building", _) if has_subject => {
            (first, Category::Compile)
        }
        ("link" | "link-install" | "Linking", _) if has_subject => (first, Category::Link),
        ("Executing", _) if has_subject => (first, Category::Generate),
        _ if !tool.programs.is_empty() && is_named && first == word => (name, tool.category),
        (_, Some(dot)) => (&first[dot..], by_extension(&first[dot + 1..])),
        _ if has_subject => (first, Category::Other),
        _ => ("(no extension)", Category::Other),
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
