//! Binds the analyzer to the page's worker. No other module knows of the browser.

use crate::analysis::Analysis;
use crate::combine::Pipeline;
use crate::view::{LiveView, View};
use crate::{export, import};
use std::hint::black_box;
use wasm_bindgen::prelude::*;

/// With the standard one, a large recording takes a tenth longer to load.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

const MOST_GUESSED_BYTES: usize = 256 << 20;

#[wasm_bindgen]
pub struct Analyzer(View);

fn analyse(bytes: Vec<u8>) -> Result<Analysis, JsError> {
    // Each time that WebAssembly's memory grows costs milliseconds, so it grows once, by a guess.
    drop(black_box(Vec::<u8>::with_capacity(
        bytes.len().saturating_mul(16).min(MOST_GUESSED_BYTES),
    )));
    let build = import::load(&bytes)?;
    // WebAssembly's memory never shrinks, so the analysis should get to reuse this.
    drop(bytes);
    Ok(Analysis::new(build))
}

/// Refuses a file that is too large before it is read into memory.
#[wasm_bindgen(js_name = checkFileSize)]
pub fn check_file_size(bytes: f64) -> Result<(), JsError> {
    Ok(import::check_file_size(bytes as u64)?)
}

#[wasm_bindgen(js_name = earlierLog)]
pub fn earlier_log(bytes: &[u8]) -> Result<Vec<u8>, JsError> {
    Ok(import::earlier_log(bytes, 1)?)
}

/// Recordings on their way to becoming one.
#[wasm_bindgen]
#[derive(Default)]
pub struct Merger(Pipeline);

#[wasm_bindgen]
impl Merger {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: &str, bytes: Vec<u8>) -> Result<bool, JsError> {
        Ok(self.0.add(name, import::load(&bytes)?)?)
    }

    pub fn finish(self) -> Result<Vec<u8>, JsError> {
        let mut bytes = Vec::new();
        export::write_recording(&self.0.finish()?, &mut bytes)?;
        Ok(bytes)
    }
}

#[wasm_bindgen]
impl Analyzer {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Vec<u8>) -> Result<Self, JsError> {
        Ok(Self(View::new(analyse(bytes)?)))
    }

    /// Both the question and the answer are JSON.
    pub fn ask(&mut self, topic: &str, question: &str) -> Result<String, JsError> {
        Ok(self.0.ask(topic, question)?)
    }

    #[wasm_bindgen(js_name = askInFull)]
    pub fn ask_in_full(&mut self, topic: &str, question: &str) -> Result<String, JsError> {
        Ok(self.0.ask_in_full(topic, question)?)
    }

    #[wasm_bindgen(js_name = setBaseline)]
    pub fn set_baseline(&mut self, bytes: Option<Vec<u8>>) -> Result<(), JsError> {
        self.0.set_baseline(bytes.map(analyse).transpose()?);
        Ok(())
    }

    #[wasm_bindgen(js_name = exportPerfetto)]
    pub fn export_perfetto(&self) -> Result<Vec<u8>, JsError> {
        let mut bytes = Vec::new();
        export::write(self.0.analysis(), export::Format::Perfetto, &mut bytes)?;
        Ok(bytes)
    }
}

/// A recording that is still being written.
#[wasm_bindgen]
#[derive(Default)]
pub struct Watcher(LiveView);

#[wasm_bindgen]
impl Watcher {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn extend(&mut self, bytes: &[u8]) -> Result<(), JsError> {
        Ok(self.0.extend(bytes)?)
    }

    pub fn ask(&mut self, topic: &str, question: &str) -> Result<String, JsError> {
        Ok(self.0.ask(topic, question)?)
    }
}
