//! The library's [`Workbench`], for one worker of `robolog.html`. `page/worker.js` calls the functions here, and
//! `page/host.js` has those that they call. `page/main.js` explains how the workers share the work.

use std::io;
use std::sync::{Arc, LazyLock};

use robolog::workbench::{self, ReadAt, Upload, Workbench};
use robolog::{CancelToken, Catalogue, Error, Request};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../../web/page/host.js")]
extern "C" {
    #[wasm_bindgen(js_name = readFile)]
    fn read_file(key: u32, position: f64, out: &mut [u8]) -> Option<usize>;
    #[wasm_bindgen(js_name = hasFile)]
    fn has_file(key: u32) -> bool;
    #[wasm_bindgen(js_name = noteProgress)]
    fn note_progress();
    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(message: &str);
    #[wasm_bindgen(js_name = callName)]
    fn call_name() -> String;
    #[wasm_bindgen(js_name = callArguments)]
    fn call_arguments() -> String;
    #[wasm_bindgen(js_name = noteAnswer)]
    fn note_answer(bytes: &[u8]);
    #[wasm_bindgen(js_name = noteRefusal)]
    fn note_refusal(message: &str);
    /// The worker may be suspended in this function. That takes a function which wasm-bindgen does not wrap, and so one
    /// whose result is a plain number.
    #[wasm_bindgen(js_name = isCallAborted)]
    fn is_call_aborted() -> i32;
}

static WORKBENCH: LazyLock<Workbench> = LazyLock::new(|| {
    let mut request = Request::new(Catalogue::builtin());
    // There is nowhere to spill to. With this budget a table tries that only past 1 GiB of sums, for which the worker's
    // 2 GiB hardly have room.
    request.reading.memory = usize::MAX;
    request.reading.progress = Some(Arc::new(|_| note_progress()));
    Workbench::new(request, false, &[]).expect("the default request is valid")
});

/// A file as `page/worker.js` lists it.
#[derive(Deserialize)]
struct ListedFile {
    name: String,
    length: u64,
    key: u32,
}

fn explain(error: &Error) -> String {
    workbench::explain(error, error.settings())
}

fn refusal(error: Error) -> JsError {
    JsError::new(&explain(&error))
}

fn bytes_of_file(key: u32) -> Arc<ReadAt> {
    Arc::new(move |position, out: &mut [u8]| {
        // A browser gives no byte of a file that has changed since the user chose it.
        let cause = "the file has changed or moved since it was added. Add it again, or a copy if it is still growing";
        read_file(key, position as f64, out).ok_or_else(|| io::Error::new(io::ErrorKind::StaleNetworkFileHandle, cause))
    })
}

/// Runs when the worker starts.
#[wasm_bindgen(start)]
pub fn start() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
}

/// Answers the page's current call. It has no arguments and no result, so that the worker can run it without
/// wasm-bindgen's wrapper, as it must to suspend it.
#[wasm_bindgen(js_name = answerCall)]
pub fn answer_call() {
    let answer = match &*call_name() {
        "opening" => Ok(serde_json::to_vec(&WORKBENCH.opening(None)).expect("it has only string keys")),
        name => WORKBENCH.call(name, call_arguments().as_bytes(), CancelToken::polling(|| is_call_aborted() != 0)),
    };
    match answer {
        Ok(bytes) => note_answer(&bytes),
        Err(error) => note_refusal(&explain(&error)),
    }
}

/// Takes the files of one drop. `drop` is the JSON of its place and its list of files.
#[wasm_bindgen(js_name = addUploads)]
pub fn add_uploads(drop: &str) -> Result<(), JsError> {
    let (place, files): (_, Vec<ListedFile>) = serde_json::from_str(drop)?;
    let upload =
        |ListedFile { name, length, key }| Upload { name, length, key: Some(key), read_at: bytes_of_file(key) };
    WORKBENCH.add_uploads(place, files.into_iter().map(upload).collect()).map_err(refusal)
}

/// Returns a copy of the session, for another worker to adopt.
#[wasm_bindgen(js_name = copySession)]
pub fn copy_session() -> String {
    WORKBENCH.copy_session()
}

/// Takes over the files and the settings of another worker's session.
#[wasm_bindgen(js_name = adoptSession)]
pub fn adopt_session(copy: &str) -> Result<(), JsError> {
    WORKBENCH.adopt_session(copy, |key| has_file(key).then(|| bytes_of_file(key))).map_err(refusal)
}

/// Runs the readings that are due.
#[wasm_bindgen(js_name = readFiles)]
pub fn read_files() {
    // The allocator would ask the browser for memory in thousands of small steps. It keeps what is freed here, and memory
    // that is never touched costs nothing.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(256 << 20)));
    WORKBENCH.take_readings().into_iter().for_each(|task| task.run());
}

/// Drops the readings that are due, which a reader will do in their place, and returns whether there were any.
#[wasm_bindgen(js_name = dropDueReadings)]
pub fn drop_due_readings() -> bool {
    !WORKBENCH.take_readings().is_empty()
}

/// Returns whether the session wants a reader, whether that is still reading or not.
#[wasm_bindgen(js_name = wantsAReader)]
pub fn wants_a_reader() -> bool {
    WORKBENCH.awaits_a_reading()
}

/// Returns how far this worker's reading has come.
#[wasm_bindgen(js_name = readingReport)]
pub fn reading_report() -> String {
    WORKBENCH.reading_report()
}

/// Takes such a report from the reader.
#[wasm_bindgen(js_name = noteReadingReport)]
pub fn note_reading_report(report: &str) -> Result<(), JsError> {
    WORKBENCH.note_reading_report(report).map_err(refusal)
}

/// Notes that the reader has crashed. With no `fault`, it ran out of memory.
#[wasm_bindgen(js_name = noteCrash)]
pub fn note_crash(fault: Option<String>) {
    WORKBENCH.interrupt_reading(cause_of_crash(fault));
}

/// Returns what to tell the user of a worker that has crashed. With no `fault`, it ran out of memory.
#[wasm_bindgen(js_name = explainCrash)]
pub fn explain_crash(fault: Option<String>) -> String {
    explain(&cause_of_crash(fault))
}

/// When an allocation fails, Rust ends the program without a panic. When a vector would pass 2 GiB, it panics.
fn cause_of_crash(fault: Option<String>) -> Error {
    match fault.filter(|message| !message.contains("capacity overflow")) {
        Some(message) => {
            let cause = format!("The work ended in a fault of robolog's own: {message}");
            Error::Options { cause, settings: Vec::new() }
        }
        None => Error::OutOfMemory,
    }
}
