//! Recognises the small tables that Search Console exports beside a table of pages, and that say what that table holds.
//!
//! Their names and their words are translated, so they are known by their shape and by a few parts of words.

use super::trial::tidy;
use crate::read::format::{Cells, Indexing, SideTable, normal, trim};
use crate::url;

const SIZE_LIMIT: usize = 2000;
/// How the header of `Filters.csv` starts.
const FILTER: [&str; 4] = ["filt", "фильтр", "フィルタ", "过滤"];
/// Every Performance export is filtered by a type of search and by dates.
const USUAL_FILTERS: usize = 2;
/// Parts of the words for the types of search other than the web: images, videos and news.
const OTHER_SEARCHES: &str = "imag bild immagin afbeeld grafik изображ 画像 图片 이미지 video vidéo vídeo видео 動画 视频 동영상 \
    news nachricht noticia notícia actualit notizi nieuws новост ニュース 新闻 뉴스";
/// The header of `Metadata.csv`, and its first row.
const PROPERTY: [&str; 4] = ["propert", "propri", "propied", "eigenschaft"];
const SITEMAP: [&str; 3] = ["sitemap", "サイトマップ", "站点地图"];

/// Returns what a side table says. The inner `None` is for one that says nothing of use.
pub(crate) fn side_table(text: &[u8]) -> Option<Option<SideTable>> {
    if text.len() > SIZE_LIMIT {
        return None;
    }
    let lines = text.split(|&byte| byte == b'\n').map(tidy).filter(|line| !line.is_empty());
    let delimiter = *lines.clone().next()?.iter().find(|byte| b",;\t".contains(byte))?;
    let mut cells = Cells::new(delimiter);
    let pair = |line| match &cells.split(line).map(trim).map(url::text).collect::<Vec<_>>()[..] {
        [name, value] if !name.contains('/') => Some((normal(name), value.clone())),
        _ => None,
    };
    let pairs: Vec<(String, String)> = lines.map(pair).collect::<Option<_>>()?;
    let [(header, _), rows @ ..] = &pairs[..] else { return None };
    if FILTER.iter().any(|start| header.starts_with(start)) {
        let is_narrow = |(_, value): &(String, String)| {
            let value = normal(value);
            let is_one_day = value.chars().filter(char::is_ascii_digit).eq("24".chars());
            is_one_day || OTHER_SEARCHES.split_whitespace().any(|word| value.contains(word))
        };
        return Some((rows.len() > USUAL_FILTERS || rows.iter().any(is_narrow)).then_some(SideTable::Filter));
    }
    let is_sitemap = |name: &String| SITEMAP.iter().any(|word| name.contains(word));
    if !PROPERTY.iter().any(|start| header.starts_with(start)) && !rows.first().is_some_and(|row| is_sitemap(&row.0)) {
        return None;
    }
    // The export of the pages that are indexed has no row for an issue.
    let (indexing, status) = match rows.iter().rfind(|(name, _)| !is_sitemap(name)) {
        Some((_, issue)) => Indexing::of_reason(issue),
        None => (Indexing::Indexable, None),
    };
    Some(Some(SideTable::Reason(indexing, status)))
}
