//! The analyzer decodes only UTF-8 and UTF-16, but the linker cannot tell. `encoding_rs`'s tables
//! for the other encodings would be a tenth of the page's download, and zeros compress to nothing.

use anyhow::{Context, Result, bail};
use walrus::ir::Value;
use walrus::{ConstExpr, DataKind, Module};

const MANGLED_MODULE: &str = "11encoding_rs4data";

pub fn blank(module: &mut Module, linker_map: &str) -> Result<()> {
    let constants = module.data.iter().next().context("the analyzer has no data")?.id();
    let constants = module.data.get_mut(constants);
    let DataKind::Active { offset: ConstExpr::Value(Value::I32(base)), .. } = constants.kind else {
        bail!("the analyzer's constants have no fixed address");
    };
    for line in linker_map.lines() {
        let is_table = line.contains("(.rodata.") && line.contains(MANGLED_MODULE);
        if is_table && let [address, _, size, ..] = Vec::from_iter(line.split_whitespace())[..] {
            let start = usize::from_str_radix(address, 16)? - base as usize;
            constants.value[start..][..usize::from_str_radix(size, 16)?].fill(0);
        }
    }
    Ok(())
}
