//! The rules of `docs/architecture.md` on which part may use which.

use std::fs;
use std::path::Path;

const LAYERS: [&str; 6] = ["structure", "contents", "load", "dependencies", "schedule", "replay"];

fn assert_never_names(path: &Path, forbidden: &str) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            assert_never_names(&entry.unwrap().path(), forbidden);
        }
    } else {
        let text = fs::read_to_string(path).unwrap();
        assert!(!text.contains(forbidden), "{} uses {forbidden}", path.display());
    }
}

#[test]
fn each_part_uses_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (index, layer) in LAYERS.iter().enumerate() {
        for later in &LAYERS[index + 1..] {
            assert_never_names(&source.join("analysis").join(layer), &format!("::{later}::"));
        }
    }
    let parts = [
        "model",
        "tools",
        "import",
        "combine",
        "analysis",
        "phases",
        "warnings.rs",
        "caches.rs",
        "rebuild",
        "findings",
        "verdict",
        "report",
    ];
    for (index, part) in parts.iter().enumerate() {
        for later in
            parts[index + 1..].iter().chain(&["diff", "history", "tables", "export", "view"])
        {
            let module = later.trim_end_matches(".rs");
            assert_never_names(&source.join(part), &format!("crate::{module}"));
        }
    }
}
