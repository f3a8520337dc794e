//! The requests that give or change what a draft is judged by.

use anyhow::{Result, anyhow, bail};
use axum::Json;
use axum::extract::{Multipart, Path, State};
use axum::http::{HeaderMap, header};
use robolog::Robots;
use serde::Deserialize;

use super::{Answer, Shared};
use crate::cli::files;
use crate::cli::ui::editor::DRAFT_LIMIT;
use crate::cli::ui::given::Given;
use crate::cli::ui::judge::in_the_background;
use crate::cli::ui::session::{EntryId, Role, Session};
use crate::cli::ui::settings::Settings;
use crate::cli::ui::state::{InputState, Opening};
use crate::cli::ui::upload::{self, Upload};

pub async fn opening(State(workbench): Shared) -> Json<Opening> {
    Json(Opening::new(&workbench))
}

pub async fn state(State(workbench): Shared) -> Json<InputState> {
    Json(InputState::new(&workbench.session()))
}

/// The page asks first, as a browser would send all the bytes before it shows a refusal.
pub async fn room(State(workbench): Shared, Json(bytes): Json<u64>) -> Answer<Json<()>> {
    Ok(Json(workbench.room.check(bytes)?))
}

pub async fn upload(
    State(workbench): Shared,
    Path(role): Path<Role>,
    headers: HeaderMap,
    form: Multipart,
) -> Answer<Json<()>> {
    let length = headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
    workbench.room.check(length.unwrap_or(0).saturating_sub(super::FORM_OVERHEAD as u64))?;
    let uploads = upload::receive(form, &workbench.room).await?;
    let mut session = workbench.session();
    if role == Role::Live {
        session.set_live(&only_robots_txt(uploads)?, Vec::new());
        return Ok(Json(()));
    }
    let mut robots_files = Vec::new();
    let mut others = Vec::new();
    for upload in uploads {
        match as_robots_txt(&upload)? {
            Some(robots) => robots_files.push(robots),
            None => others.push(upload),
        }
    }
    session.add(role, Given::uploaded(others));
    Ok(Json(place_robots_files(&mut session, &robots_files)?))
}

/// The one file of a request that is meant to hold a robots.txt.
pub fn only_robots_txt(uploads: Vec<Upload>) -> Result<Robots> {
    let Ok([upload]) = <[Upload; 1]>::try_from(uploads) else { bail!("Give one robots.txt here, and no folder") };
    if upload.length > DRAFT_LIMIT as u64 {
        bail!(
            "{} is over 2 MiB, and crawlers read 500 KiB of a robots.txt. If it is a log, add it as traffic",
            upload.name
        );
    }
    Ok(Robots::read_from(&upload.name.clone(), upload)?)
}

/// `None` unless a loose file has rules, or the name of a robots.txt.
fn as_robots_txt(upload: &Upload) -> Result<Option<Robots>> {
    if upload.name.contains('/') || upload.length > DRAFT_LIMIT as u64 {
        return Ok(None);
    }
    let robots = Robots::read_from(&upload.name, upload.clone())?;
    let name = upload.name.to_lowercase();
    let is_named_so = name.starts_with("robots") && name.ends_with(".txt");
    Ok((is_named_so || !robots.rules().is_empty()).then_some(robots))
}

/// A first robots.txt is the live one. To guess about a second could swap the draft and its baseline.
fn place_robots_files(session: &mut Session, files: &[Robots]) -> Result<()> {
    match files {
        [] => {}
        [only] if !session.has_own_live_file() => session.set_live(only, Vec::new()),
        _ => bail!(
            "Not added, as it is unclear which robots.txt is the live one: {}. Drop that on “Live robots.txt”, and a \
             draft on the editor",
            files.iter().take(5).map(Robots::name).collect::<Vec<_>>().join(", ")
        ),
    }
    Ok(())
}

#[derive(Deserialize)]
pub struct Removal {
    role: Role,
    id: Option<EntryId>,
}

pub async fn remove(State(workbench): Shared, Json(removal): Json<Removal>) -> Json<()> {
    workbench.session().remove(removal.role, removal.id);
    Json(())
}

pub async fn samples(State(workbench): Shared) -> Answer<Json<()>> {
    Ok(Json(workbench.session().load_samples()?))
}

pub async fn settings(State(workbench): Shared, Json(settings): Json<Settings>) -> Answer<Json<()>> {
    Ok(Json(workbench.session().change_settings(settings)?))
}

/// This only ever goes to the network, so that the page cannot name a path to read.
pub async fn fetch(State(workbench): Shared, Json(typed): Json<String>) -> Answer<Json<()>> {
    let address = site_address(&typed)?;
    let timeout = workbench.timeout;
    let fetched = in_the_background(move |_| files::fetch(&address, timeout, files::Refusal::Error)).await?;
    workbench.session().set_live(&fetched.robots, fetched.warnings.iter().map(ToString::to_string).collect());
    Ok(Json(()))
}

/// People leave out the scheme, and paste the address of any page of the site.
fn site_address(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let (scheme, rest) = typed.split_once("://").unwrap_or(("https", typed));
    let site = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let address = format!("{scheme}://{}", if rest.ends_with(".txt") { rest } else { site });
    if site.is_empty() || files::address(address.as_ref()).is_none() {
        return Err(anyhow!("That is no address of a site. Type one such as shop.example, or choose the file"));
    }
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
