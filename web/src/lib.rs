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
    #[wasm_bindgen(js_name = readFile, catch)]
    fn read_file(key: u32, position: f64, out: &mut [u8]) -> Result<usize, JsValue>;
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
    // There is nowhere to spill to, so the table may take all the memory that the worker can get.
    request.reading.memory = usize::MAX;
    request.reading.progress = Some(Arc::new(|_| note_progress()));
    Workbench::new(request, false, &[]).expect("the default request is valid")
});

/// A file as `page/main.js` lists it.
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
        read_file(key, position as f64, out).map_err(|_| io::Error::new(io::ErrorKind::NotFound, cause))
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
        name => WORKBENCH.call(name, call_arguments().as_bytes(), CancelToken::asking(|| is_call_aborted() != 0)),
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

/// Runs the reading that is due.
#[wasm_bindgen(js_name = readFiles)]
pub fn read_files() {
    // The allocator would ask the browser for memory in thousands of small steps. It keeps what is freed here, and memory
    // that is never touched costs nothing.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(256 << 20)));
    WORKBENCH.take_readings().into_iter().for_each(|task| task.run());
}

/// Leaves the reading that is due to another worker, and returns whether there is any.
#[wasm_bindgen(js_name = passOnReading)]
pub fn pass_on_reading() -> bool {
    !WORKBENCH.take_readings().is_empty()
}

/// Returns whether the reading that was passed on is still wanted.
#[wasm_bindgen(js_name = isReading)]
pub fn is_reading() -> bool {
    WORKBENCH.is_reading()
}

/// Returns how far this worker's reading has come.
#[wasm_bindgen(js_name = readingReport)]
pub fn reading_report() -> String {
    WORKBENCH.reading_report()
}

/// Takes such a report from the worker that the reading was passed on to.
#[wasm_bindgen(js_name = noteReadingReport)]
pub fn note_reading_report(report: &str) -> Result<(), JsError> {
    WORKBENCH.note_reading_report(report).map_err(refusal)
}

/// Notes that the worker which had the traffic has ended, with the message of its panic if it had one.
#[wasm_bindgen(js_name = noteLostReader)]
pub fn note_lost_reader(panic: Option<String>) {
    WORKBENCH.interrupt_reading(cause_of_trap(panic));
}

/// Returns what to tell the user of a worker that has ended, with the message of its panic if it had one.
#[wasm_bindgen(js_name = explainTrap)]
pub fn explain_trap(panic: Option<String>) -> String {
    explain(&cause_of_trap(panic))
}

/// When an allocation fails, Rust ends the program without a panic. When a vector would pass 2 GiB, it panics.
fn cause_of_trap(panic: Option<String>) -> Error {
    match panic.filter(|message| !message.contains("capacity overflow")) {
        Some(message) => {
            let cause = format!("The work ended in a fault of robolog's own: {message}");
            Error::Options { cause, settings: Vec::new() }
        }
        None => Error::OutOfMemory,
    }
}
