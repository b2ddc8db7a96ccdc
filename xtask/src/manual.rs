//! The user's part of the manual as one web page, which ships with the page.

use crate::shell;
use anyhow::{Context, Result};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};
use std::fs;

const PAGES: &[&str] = &[
    "install",
    "walkthrough",
    "commands",
    "page",
    "findings",
    "rebuilds",
    "history",
    "teams",
    "build-systems",
    "phases",
    "imports",
    "sharing",
    "hosting",
    "troubleshooting",
    "report",
    "analysis",
    "recorder",
    "format",
];

pub fn html() -> Result<String> {
    let (mut contents, mut body) = (String::new(), String::new());
    for page in PAGES {
        let path = shell::repository().join(format!("docs/{page}.md"));
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {page}.md"))?;
        let title = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        contents += &format!("<a href=\"#{page}\">{title}</a>\n");
        html::push_html(&mut body, events_of(page, &text).into_iter());
    }
    Ok(format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>The manual of buildprof</title>\n<style>\n{}</style>\n\
         <nav>\n{contents}</nav>\n<main>\n{body}</main>\n</html>\n",
        include_str!("manual.css")
    ))
}

/// Headings get ids, and links lead to those. Pictures, and links to what is left out, are dropped.
fn events_of<'a>(page: &str, text: &'a str) -> Vec<Event<'a>> {
    let mut events = Vec::new();
    let mut parser = Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter();
    let mut is_link_kept = false;
    while let Some((mut event, source)) = parser.next() {
        match &mut event {
            Event::Start(Tag::Heading { level: HeadingLevel::H1, id, .. }) => {
                *id = Some(page.to_owned().into());
            }
            Event::Start(Tag::Heading { id, .. }) => {
                *id = Some(format!("{page}-{}", slug(&text[source])).into());
            }
            Event::Start(Tag::Image { .. }) => {
                parser.find(|(event, _)| *event == Event::End(TagEnd::Image));
                continue;
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                let target = target_of(page, dest_url);
                is_link_kept = target.is_some();
                let Some(target) = target else { continue };
                *dest_url = target.into();
            }
            Event::End(TagEnd::Link) if !is_link_kept => continue,
            _ => {}
        }
        events.push(event);
    }
    events
}

fn target_of(page: &str, link: &str) -> Option<String> {
    if link.contains("://") {
        return Some(link.to_owned());
    }
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let page = if file.is_empty() { page } else { file.strip_suffix(".md")? };
    let target = if heading.is_empty() { format!("#{page}") } else { format!("#{page}-{heading}") };
    PAGES.contains(&page).then_some(target)
}

/// As GitHub makes it, since the links are written for that.
fn slug(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
}
