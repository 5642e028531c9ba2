//! Users' Markdown, drawn so that it can run nothing and load nothing.

use linkify::{LinkFinder, LinkKind};
use lists::Note;
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{
    Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream,
};

/// A note's summary and body, without the summary if the body starts with it.
pub fn note_text(note: &Note) -> Markup {
    let start = lists::text::one_line(note.body.trim_start().trim_start_matches("# "));
    let repeats = !note.body.is_empty() && start.starts_with(note.summary.trim_end_matches('…'));
    html! {
        .prose {
            @if note.body.is_empty() {
                (markdown(&note.summary))
            } @else {
                @if !repeats { p { strong { (linked(&note.summary)) } } }
                (markdown(&note.body))
            }
        }
    }
}

/// As much of a note as a card has room for.
pub fn note_start(note: &Note) -> Markup {
    let body = lists::text::shorten(&note.body, 1_500);
    html! {
        (note_text(&Note { body: body.clone(), ..note.clone() }))
        @if body != note.body { p.hint { "Open the item to read on." } }
    }
}

/// HTML stays text. Only web and mail addresses become links, and so do pictures, since loading
/// one would tell its host who is reading.
pub fn markdown(text: &str) -> Markup {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut link_ends = Vec::new();
    let mut is_code = false;
    let events = TextMergeStream::new(Parser::new_ext(text, options)).map(|event| match event {
        Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
            is_code = !is_code;
            event
        }
        Event::Text(text) if !is_code && link_ends.is_empty() => {
            Event::InlineHtml(linked(&text).into_string().into())
        }
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
        ) => {
            let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
            let (start, end) = link(&format!("{scheme}{dest_url}"));
            link_ends.push(end);
            Event::InlineHtml(start.into())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            Event::InlineHtml(link_ends.pop().unwrap_or_default().into())
        }
        // A note's headings rank below those of the page around it.
        Event::Start(Tag::Heading { .. }) => Event::Html("<h4>".into()),
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H4)),
        // Without its alignment, an inline style that the content security policy forbids.
        // A wide table scrolls, so the keyboard must be able to reach it.
        Event::Start(Tag::Table(_)) => Event::Html(r#"<table tabindex="0">"#.into()),
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        Event::SoftBreak => Event::HardBreak,
        other => other,
    });
    let mut drawn = String::new();
    pulldown_cmark::html::push_html(&mut drawn, events);
    PreEscaped(drawn)
}

/// Plain text, in which web addresses are links.
pub fn linked(text: &str) -> Markup {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]);
    html! {
        @for span in finder.spans(text) {
            @let (start, end) = span.kind().map(|_| link(span.as_str())).unwrap_or_default();
            (PreEscaped(start)) (span.as_str()) (PreEscaped(end))
        }
    }
}

/// What goes before and after a link's text.
fn link(address: &str) -> (String, &'static str) {
    match url::Url::parse(address) {
        Ok(url) if matches!(url.scheme(), "http" | "https" | "mailto") => {
            let href = html! { (url.as_str()) }.into_string();
            (format!(r#"<a href="{href}" target="_blank" rel="noreferrer nofollow">"#), "</a>")
        }
        _ => (String::new(), ""),
    }
}
