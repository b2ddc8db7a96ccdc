//! Writes the protocol between the page and the analyzer as TypeScript.

use super::slices::FLAG_NAMES;
use super::{LiveProtocol, Protocol};
use std::any::TypeId;
use std::collections::{BTreeSet, HashSet};
use ts_rs::{TS, TypeVisitor};

#[derive(Default)]
struct Declarations {
    seen: HashSet<TypeId>,
    texts: BTreeSet<String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        // Only a type of ours has somewhere to be exported to.
        if T::output_path().is_some() {
            self.texts.insert(format!("export {}\n", T::decl()));
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

pub fn typescript() -> String {
    let mut declarations = Declarations::default();
    declarations.visit::<Protocol>();
    declarations.visit::<LiveProtocol>();
    declarations.visit::<crate::history::Listing>();
    let types = Vec::from_iter(declarations.texts).join("\n");
    let flags = FLAG_NAMES.map(|(name, bit)| format!("{name}: {bit}")).join(", ");
    format!(
        "// Generated from analyzer-wasm/src/view by `cargo xtask ui`. Do not edit.\n\n\
         export const SliceFlag = {{ {flags} }} as const;\n\n{}",
        // They arrive as JSON, which has no big integers.
        types.replace("bigint", "number").replace(" \n", "\n")
    )
}
