//! Emphasis, links, images and maths.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag};

use super::{Renderer, heading_anchor};
use crate::html::{WIDTHS, escape_into, push_attribute};
use crate::inline::Token;
use crate::links::Wikilink;
use crate::url::{is_external, is_safe_image, is_safe_link, upload_id};

impl<'a> Renderer<'a> {
    pub(super) fn start_span(&mut self, tag: Tag<'a>, range: Range<usize>) {
        if let Some(wikilink) = Wikilink::of(&tag, self.text, range) {
            self.take_text();
            return self.wikilink(&wikilink);
        }
        match tag {
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                self.link(&format!("mailto:{dest_url}"), "");
            }
            Tag::Link { dest_url, title, .. } => self.link(&dest_url, &title),
            Tag::Image { dest_url, title, .. } => {
                let alt = self.take_text();
                let sized =
                    alt.rsplit_once('|').and_then(|(alt, size)| Some((alt, width_in(size)?)));
                let (alt, width) =
                    sized.map_or((alt.as_str(), None), |(alt, width)| (alt, Some(width)));
                self.image(&dest_url, alt, &title, width);
            }
            Tag::Strong => self.open("<strong>", "</strong>"),
            Tag::Strikethrough => self.open("<del>", "</del>"),
            _ => self.open("<em>", "</em>"),
        }
    }

    pub(super) fn link(&mut self, url: &str, title: &str) {
        self.out.push_str("<a");
        self.link_attributes(url, title);
        self.open(">", "</a>");
    }

    /// A link to an address that is not allowed keeps its text and leads nowhere.
    pub(super) fn link_attributes(&mut self, url: &str, title: &str) {
        if let Some(id) = upload_id(url) {
            self.attribute("href", &self.resolver.upload_url(id));
        } else if let Some(heading) = url.strip_prefix('#').filter(|name| !name.starts_with("b-")) {
            self.attribute("href", &format!("#h-{heading}"));
        } else if is_safe_link(url) {
            push_attribute(&mut self.out, "href", url);
            if is_external(url) {
                self.attribute("rel", "noopener noreferrer nofollow");
            }
        }
        self.attribute("title", title);
    }

    /// An image that may not load shows as a link to it.
    pub(super) fn image(&mut self, url: &str, alt: &str, title: &str, width: Option<u32>) {
        let source = match upload_id(url) {
            Some(id) => self.resolver.upload_url(id),
            None if is_safe_image(url) => url.to_owned(),
            None => {
                self.link(url, title);
                self.write_text(if alt.is_empty() { url } else { alt });
                return self.close();
            }
        };
        self.out.push_str("<img");
        self.attribute("src", &source);
        push_attribute(&mut self.out, "alt", alt);
        self.attribute("title", title);
        self.attribute("width", &width.map(|width| width.to_string()).unwrap_or_default());
        self.out.push_str(" loading=\"lazy\" referrerpolicy=\"no-referrer\">");
    }

    pub(super) fn maths(&mut self, tex: &str, display: bool) {
        let class = if display { "math math-display" } else { "math" };
        self.out.extend(["<span class=\"", class, "\" dir=\"ltr\">"]);
        match self.resolver.maths(tex, display) {
            Some(mathml) => self.out.push_str(&mathml),
            None => {
                self.out.push_str("<code>");
                escape_into(&mut self.out, tex.trim());
                self.out.push_str("</code>");
            }
        }
        self.out.push_str("</span>");
        // A displayed formula already ends its line.
        self.tokens.next_if(|(token, _)| display && *token == Token::Event(Event::SoftBreak));
    }

    fn wikilink(&mut self, link: &Wikilink) {
        if link.embed
            && let Some(url) = self.resolver.embedded_image(&link.title)
        {
            let width = link.alias.as_deref().and_then(width_in);
            let alt = link.alias.as_ref().filter(|_| width.is_none()).unwrap_or(&link.title);
            return self.image(&url, alt, "", width);
        }
        let target = match link.title.as_str() {
            "" => link.heading.is_some().then(Default::default),
            title => self.resolver.wikilink(title).map(|target| (target.href, target.title)),
        };
        let title = match target.filter(|(href, _)| is_safe_link(href)) {
            Some((href, title)) => {
                let anchor =
                    link.heading.as_ref().map(|heading| format!("#{}", heading_anchor(heading)));
                self.out.push_str("<a class=\"wikilink\"");
                self.attribute("href", &(href + &anchor.unwrap_or_default()));
                self.open(">", "</a>");
                title
            }
            None => {
                self.out.push_str("<span class=\"wikilink unresolved\"");
                self.attribute("data-title", &link.title);
                self.open(">", "</span>");
                link.title.clone()
            }
        };
        match (&link.alias, &link.heading) {
            (Some(alias), _) if !link.embed || width_in(alias).is_none() => self.write_text(alias),
            (_, Some(heading)) if title.is_empty() => self.write_text(heading),
            (_, Some(heading)) => self.write_text(&format!("{title} › {heading}")),
            (_, None) => self.write_text(&title),
        }
        self.close();
    }
}

/// The width in Obsidian's `200` or `200x100`.
fn width_in(size: &str) -> Option<u32> {
    size.split('x').next()?.trim().parse().ok().filter(|width| WIDTHS.contains(width))
}
