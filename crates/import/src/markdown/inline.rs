//! From a line of Markdown to the plain text of a title.

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

/// Longer text is left as typed: it is bound for a note, where Markdown is welcome.
const LONGEST_PARSED: usize = 2_000;

#[derive(Debug, Default)]
pub(crate) struct Inline {
    /// Without emphasis and link addresses. Code keeps its backticks.
    pub text: String,
    /// The addresses of its links.
    pub links: Vec<String>,
}

pub(crate) fn plain(markdown: &str) -> String {
    inline(markdown).text
}

pub(crate) fn inline(markdown: &str) -> Inline {
    let markdown = markdown.trim();
    if markdown.len() > LONGEST_PARSED || !markdown.contains(['*', '_', '~', '[', '<', '&', '\\']) {
        return Inline { text: markdown.to_owned(), links: Vec::new() };
    }
    // The leading word keeps "1. x" or "# x" from being read as a block.
    let source = format!("x {}", markdown.replace('\n', " "));
    let defined_elsewhere = |link: BrokenLink<'_>| {
        let follows_a_word =
            source[..link.span.start].ends_with(|c: char| c.is_alphanumeric() || c == ']');
        let is_tag = link.reference.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit());
        (link.link_type == LinkType::Reference && !follows_a_word && !is_tag)
            .then(|| ("".into(), "".into()))
    };
    let parser = Parser::new_with_broken_link_callback(
        &source,
        Options::ENABLE_STRIKETHROUGH,
        Some(defined_elsewhere),
    );
    let mut found = Inline::default();
    for (event, range) in parser.into_offset_iter() {
        let typed = &source[range.clone()];
        match event {
            // The backslashes of a Windows path are not escapes.
            Event::Text(text)
                if text.starts_with('.')
                    && source[..range.start].ends_with('\\')
                    && markdown.contains(":\\") =>
            {
                found.text.push('\\');
                found.text.push_str(&text);
            }
            Event::Text(text) => found.text.push_str(&text),
            Event::Code(_) => found.text.push_str(typed),
            Event::InlineHtml(tag) if tag.starts_with("<br") => found.text.push(' '),
            Event::InlineHtml(tag) if !is_styling(&tag, markdown) => found.text.push_str(&tag),
            Event::Start(Tag::Link { dest_url, link_type, .. })
                if link_type == LinkType::Inline && !dest_url.is_empty() =>
            {
                found.links.push(dest_url.into_string());
            }
            // `__init__.py` and `2*3*4` are not emphasis to those who typed them.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)
                if typed.starts_with('_') && !typed.contains(' ') =>
            {
                found.text.push_str("__");
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if typed.starts_with('*')
                    && !source[..range.start].ends_with([' ', '(', '*', '[', '~']) =>
            {
                found.text.push('*');
            }
            _ => {}
        }
    }
    found.text = found.text.strip_prefix('x').unwrap_or(&found.text).trim().to_owned();
    found
}

/// Whether a tag styles text, unlike the `<T>` of `Vec<T>` or a `<b>` that is only mentioned.
fn is_styling(tag: &str, markdown: &str) -> bool {
    let name = tag.trim_start_matches(['<', '/']).split([' ', '>']).next().unwrap_or_default();
    let styles = [
        "a", "b", "i", "s", "u", "em", "strong", "del", "strike", "span", "kbd", "code", "sub",
        "sup",
    ];
    styles.contains(&name) && markdown.contains(&format!("</{name}>"))
}

pub(super) fn without_tags(html: &str) -> String {
    let mut pieces = html.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    let text = pieces
        .fold(first, |text, piece| text + piece.split_once('>').map_or(piece, |(_, after)| after));
    text.trim().to_owned()
}

/// Whether a line is only layout: HTML without words, or a badge.
pub(super) fn is_only_markup(content: &str) -> bool {
    let is_html =
        content.starts_with('<') && content.ends_with('>') && !content.starts_with("<http");
    let is_image =
        (content.starts_with("![") || content.starts_with("[![")) && content.ends_with(')');
    is_image || (is_html && !without_tags(content).contains(char::is_alphanumeric))
}
