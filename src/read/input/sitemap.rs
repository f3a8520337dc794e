//! Rewrites a sitemap as one line for each `<url>`: its address, hreflang alternates and images, with tabs between. An
//! RSS or Atom feed is a sitemap too, as it is for Google.

use std::io::{self, BufReader, Read};

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::invalid;
use super::pull::pull;
use crate::base::error::Error;
use crate::base::setting::Setting;

/// What stands before the address of an alternate, and of an image.
pub(crate) const ALTERNATE_MARK: u8 = b'a';
pub(crate) const IMAGE_MARK: u8 = b'i';
/// This is five times what search engines accept.
const SIZE_LIMIT: u64 = 250 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum XmlKind {
    #[default]
    Sitemap,
    /// A list of sitemaps, with no pages.
    Index,
    Rss,
    /// RSS 1.0, whose items stand beside the channel.
    Rdf,
    Atom,
}

impl XmlKind {
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        let mut reader =
            quick_xml::Reader::from_reader(Some(head.trim_ascii_start()).filter(|head| head.starts_with(b"<"))?);
        loop {
            match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) => {
                    return match tag.local_name().as_ref() {
                        "urlset" => Some(Self::Sitemap),
                        "sitemapindex" => Some(Self::Index),
                        "rss" => Some(Self::Rss),
                        "RDF" => Some(Self::Rdf),
                        "feed" => Some(Self::Atom),
                        _ => None,
                    };
                }
                Ok(Event::Eof) | Err(_) => return None,
                Ok(_) => {}
            }
        }
    }

    /// Returns how many elements are open inside an entry, the entry among them.
    fn entry_depth(self) -> usize {
        if self == Self::Rss { 3 } else { 2 }
    }
}

pub(crate) fn sitemap_rows(xml: impl Read, kind: XmlKind) -> impl Read {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(xml.take(SIZE_LIMIT)));
    // Titles often hold a bare `&`, and search engines read on.
    reader.config_mut().allow_dangling_amp = true;
    let mut event = Vec::new();
    let mut page = EntryParser { kind, ..EntryParser::default() };
    pull(move |out| {
        event.clear();
        let step = reader.read_event_into(&mut event).map_err(XmlError::from).and_then(|event| page.take(event, out));
        step.map_err(|fault| explain(&fault, reader.buffer_position()))
    })
}

type XmlError = Box<dyn std::error::Error>;

fn explain(fault: &XmlError, position: u64) -> io::Error {
    if position + 1024 >= SIZE_LIMIT {
        return invalid("the sitemap is larger than 250 MiB, which is the limit");
    }
    match fault.downcast_ref() {
        Some(quick_xml::Error::Encoding(_)) => io::Error::other(
            Error::options("the sitemap is not valid UTF-8; name its encoding").see(&[Setting::Encoding]),
        ),
        _ => invalid(format!("the sitemap is not valid XML near byte {position}: {fault}")),
    }
}

/// The `<url>`, `<item>` or `<entry>` that is being read.
#[derive(Default)]
struct EntryParser {
    kind: XmlKind,
    depth: usize,
    in_entry: bool,
    in_image: bool,
    /// The text so far of the `<loc>` or `<link>` that is open, if one is.
    open_address: Option<String>,
    address: String,
    links: Vec<u8>,
}

impl EntryParser {
    /// Takes in one event, and says whether more follow.
    fn take(&mut self, event: Event, out: &mut Vec<u8>) -> Result<bool, XmlError> {
        match event {
            Event::Start(tag) => {
                self.note_link(&tag)?;
                self.depth += 1;
                self.open(&tag);
            }
            Event::Empty(tag) => self.note_link(&tag)?,
            Event::End(_) => {
                self.close(out);
                self.depth = self.depth.saturating_sub(1);
            }
            Event::Text(text) if let Some(address) = &mut self.open_address => *address += &text.xml10_content(),
            Event::CData(text) if let Some(address) = &mut self.open_address => *address += &text.xml10_content(),
            Event::GeneralRef(name) if let Some(address) = &mut self.open_address => match name.resolve_char_ref()? {
                Some(letter) => address.push(letter),
                None => *address += resolve_predefined_entity(&name.xml10_content()).ok_or("an entity is unknown")?,
            },
            Event::Eof if self.depth > 0 => return Err("it is cut short".into()),
            Event::Eof => return Ok(false),
            _ => {}
        }
        Ok(true)
    }

    fn open(&mut self, tag: &BytesStart) {
        let name = tag.local_name();
        let is_address = match (self.depth.checked_sub(self.kind.entry_depth()), self.kind) {
            (Some(0), _) => {
                self.in_entry = self.kind == XmlKind::Sitemap || matches!(name.as_ref(), "item" | "entry");
                false
            }
            (Some(1), XmlKind::Sitemap) => {
                self.in_image = name.as_ref() == "image";
                name.as_ref() == "loc"
            }
            (Some(2), XmlKind::Sitemap) => self.in_image && name.as_ref() == "loc",
            (Some(1), XmlKind::Rss | XmlKind::Rdf) => self.in_entry && tag.name().as_ref() == "link",
            _ => false,
        };
        self.open_address = is_address.then(String::new);
    }

    fn close(&mut self, out: &mut Vec<u8>) {
        match self.open_address.take() {
            Some(address) if self.depth == self.kind.entry_depth() + 1 => self.address = address,
            Some(address) => self.add_link(IMAGE_MARK, &address),
            None => {}
        }
        if self.in_entry && self.depth == self.kind.entry_depth() {
            let address = Some(self.address.trim()).filter(|address| !address.is_empty());
            out.extend(one_line(address.unwrap_or("-")));
            out.append(&mut self.links);
            out.push(b'\n');
            self.address.clear();
        }
    }

    /// Takes in a sitemap's link to an alternate, or the link of an Atom entry to its page.
    fn note_link(&mut self, tag: &BytesStart) -> Result<(), XmlError> {
        if !self.in_entry || self.depth != self.kind.entry_depth() || tag.local_name().as_ref() != "link" {
            return Ok(());
        }
        let Some(address) = tag.try_get_attribute("href")? else { return Ok(()) };
        // An `&` that starts no entity is taken as it stands.
        let address = address.normalized_value(XmlVersion::Implicit1_0).unwrap_or(address.value.clone());
        let is_page = tag.try_get_attribute("rel")?.is_none_or(|relation| relation.value == "alternate");
        if self.kind == XmlKind::Sitemap && tag.try_get_attribute("hreflang")?.is_some() {
            self.add_link(ALTERNATE_MARK, &address);
        } else if self.kind == XmlKind::Atom && is_page && self.address.is_empty() {
            self.address = address.into();
        }
        Ok(())
    }

    fn add_link(&mut self, mark: u8, address: &str) {
        self.links.extend([b'\t', mark]);
        self.links.extend(one_line(address));
    }
}

/// Browsers and crawlers drop tabs and line breaks from a URL.
fn one_line(address: &str) -> impl Iterator<Item = u8> {
    address.trim().bytes().filter(|byte| !matches!(byte, b'\t' | b'\n' | b'\r'))
}
