//! The requests that the page can make. An answer is JSON or a file, and a refusal is plain text for the user.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Multipart, Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use robolog::CancelToken;
use robolog::workbench::{self, DRAFT_LIMIT, DiskFile, DropPlace, PageDraft};

use super::draft_file::Saving;
use super::guard::{self, Guard};
use super::{Server, upload};
use crate::cli::files;

/// JSON can take six bytes for one of a draft.
const JSON_LIMIT: usize = 7 * DRAFT_LIMIT;
/// Beside its files, a form has their names and boundaries.
const FORM_OVERHEAD: usize = 64 << 20;
const NO_FILE: &str = "There is no file to save to. Download the draft instead";

type ServerState = State<Arc<Server>>;
type Reply<T> = Result<T, RefusedCall>;

struct RefusedCall(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for RefusedCall {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for RefusedCall {
    fn into_response(self) -> Response {
        let settings = self.0.downcast_ref().map_or(&[][..], robolog::Error::settings);
        (StatusCode::UNPROCESSABLE_ENTITY, workbench::explain(&format!("{:#}", self.0), settings)).into_response()
    }
}

pub fn router(server: Server, guard: Guard) -> Router {
    let form_limit = usize::try_from(server.room.limit).unwrap_or(usize::MAX).saturating_add(FORM_OVERHEAD);
    let page = workbench::PAGE.iter().fold(Router::new(), |router, &(name, kind, text)| {
        router.route(&format!("/{name}"), get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }))
    });
    let routes = page
        .route("/opening", get(opening))
        .route("/inputs", get(|server| call(server, Path("inputs".into()), Bytes::new())))
        .route("/room", post(room))
        .route("/upload/{place}", post(upload).layer(DefaultBodyLimit::max(form_limit)))
        .route("/fetch", post(fetch))
        .route("/save", post(save))
        .route("/file", get(file))
        .route("/{*call}", post(call))
        .layer(DefaultBodyLimit::max(JSON_LIMIT))
        .with_state(Arc::new(server));

    let home = format!("/{}/", guard.secret);
    let to_home = Redirect::temporary(&home);
    Router::new()
        .nest(&home, routes)
        // The page names its files and requests relative to its own address, which therefore needs its last slash.
        .route(home.trim_end_matches('/'), get(|| async { to_home }))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check))
}

/// Runs some work on a thread of its own, and cancels it if the page aborts the request.
async fn in_the_background<T: Send + 'static>(
    work: impl FnOnce(CancelToken) -> Result<T> + Send + 'static,
) -> Result<T> {
    struct CancelOnDrop(CancelToken);

    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }

    let guard = CancelOnDrop(CancelToken::default());
    let cancel = guard.0.clone();
    tokio::task::spawn_blocking(move || work(cancel)).await?
}

async fn call(State(server): ServerState, Path(name): Path<String>, arguments: Bytes) -> Reply<Vec<u8>> {
    let work = move |cancel| {
        let answer = server.workbench.call(&name, &arguments, cancel);
        server.start_reading();
        Ok(answer?)
    };
    Ok(in_the_background(work).await?)
}

async fn opening(State(server): ServerState) -> Response {
    Json(server.workbench.opening(server.file.as_ref().map(|file| file.state()))).into_response()
}

/// The page asks for room first, as a browser would send all the bytes before it shows a refusal.
async fn room(State(server): ServerState, Json(bytes): Json<u64>) -> Reply<Json<()>> {
    Ok(Json(server.room.check(bytes)?))
}

async fn upload(
    State(server): ServerState,
    Path(place): Path<DropPlace>,
    headers: HeaderMap,
    form: Multipart,
) -> Reply<Json<()>> {
    let length = headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    server.room.check(length.unwrap_or(0).saturating_sub(FORM_OVERHEAD as u64))?;
    let added = server.workbench.add_uploads(place, upload::receive(form, &server.room).await?);
    server.start_reading();
    Ok(Json(added?))
}

/// This only ever goes to the network, so that the page cannot name a path to read.
async fn fetch(State(server): ServerState, Json(typed): Json<String>) -> Reply<Json<()>> {
    let address = site_address(&typed)?;
    let timeout = server.timeout;
    let fetched = in_the_background(move |_| files::fetch(&address, timeout, files::Refusal::Error)).await?;
    server.workbench.set_live(fetched.robots, &fetched.warnings);
    server.start_reading();
    Ok(Json(()))
}

async fn save(State(server): ServerState, Json(mut draft): Json<PageDraft>) -> Reply<Json<Saving>> {
    let saving = server.file.as_ref().context(NO_FILE)?.save(&server.workbench.file_of(&draft)?, &draft.version)?;
    if saving.is_saved {
        draft.version.clone_from(&saving.version);
        server.workbench.remember(draft);
    }
    Ok(Json(saving))
}

async fn file(State(server): ServerState) -> Reply<Json<DiskFile>> {
    Ok(Json(server.file.as_ref().context(NO_FILE)?.state()))
}

/// Returns the address of a site. People leave out the scheme, and paste the address of any of its pages.
fn site_address(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let (scheme, rest) = typed.split_once("://").unwrap_or(("https", typed));
    let site = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let address = format!("{scheme}://{}", if rest.ends_with(".txt") { rest } else { site });
    ensure!(
        !site.is_empty() && files::address(address.as_ref()).is_some(),
        "That is no address of a site. Type one such as shop.example, or choose the file"
    );
    Ok(address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_address_on_a_site_names_the_site_and_a_path_names_nothing() {
        for typed in ["shop.example", " https://shop.example/teas/?page=2 ", "shop.example/"] {
            assert_eq!(site_address(typed).unwrap(), "https://shop.example");
        }
        assert_eq!(site_address("http://shop.example/next.txt").unwrap(), "http://shop.example/next.txt");
        for typed in ["", "/home/jo/robots.txt", "file:///robots.txt", "ftp://shop.example"] {
            assert!(site_address(typed).is_err(), "{typed}");
        }
    }
}
