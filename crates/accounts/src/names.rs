//! Names, slugs and e-mail addresses, checked and put in the form that is stored.

use lists::text::{excerpt, fold, one_line};
use url::{Host, Url};

use crate::Refusal;

const LONGEST_NAME: usize = 80;
const LONGEST_SLUG: usize = 48;

/// The name of a person, org, project or credential. `what` starts a sentence: "A project's name".
pub fn name(text: &str, what: &str) -> Result<String, Refusal> {
    let name = one_line(text);
    let problem = if name.is_empty() {
        "is empty. Give it a word or two.".into()
    } else if name.chars().count() > LONGEST_NAME {
        format!("can have at most {LONGEST_NAME} characters. Shorten it.")
    } else if claims_to_be_human(&name) {
        "can't contain \"(human)\", which marks what people do on the board. Leave it out.".into()
    } else {
        return Ok(name);
    };
    Err(Refusal::Invalid(format!("{what} {problem}")))
}

fn claims_to_be_human(name: &str) -> bool {
    fold(name)
        .replace(|c: char| !c.is_alphanumeric() && !c.is_ascii_graphic(), "")
        .contains("(human)")
}

/// `Pebble App` gives `pebble-app`. None if the name has no Latin letter or digit.
pub fn slug_of(name: &str) -> Option<String> {
    let folded = fold(name).replace(['\'', '’'], "");
    let words = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-");
    slug.truncate(LONGEST_SLUG);
    (!slug.is_empty()).then(|| slug.trim_end_matches('-').to_owned())
}

/// A slug that someone typed as such.
pub fn slug(text: &str) -> Result<String, Refusal> {
    let typed = text.trim().to_lowercase();
    slug_of(&typed).filter(|slug| *slug == typed).ok_or_else(|| {
        Refusal::Invalid(format!(
            "\"{}\" can't be used in an address. Use up to {LONGEST_SLUG} letters, digits and \
             hyphens, as in \"{}\".",
            excerpt(text),
            slug_of(text).as_deref().unwrap_or("my-team"),
        ))
    })
}

/// A slug for when the plain one can't be had.
pub(crate) fn unique_slug(stem: &str) -> String {
    let stem: String = stem.chars().take(LONGEST_SLUG - 7).collect();
    format!("{}-{}", stem.trim_end_matches('-'), hex::encode(rand::random::<[u8; 3]>()))
}

/// In lower case, since addresses match in any.
pub fn email(text: &str) -> Result<String, Refusal> {
    let email = text.trim().to_lowercase();
    let is_plain = email.len() <= 254 && one_line(&email) == email && !email.contains([' ', '"']);
    if is_plain && email.parse::<lettre::Address>().is_ok() {
        return Ok(email);
    }
    Err(Refusal::Invalid(format!(
        "\"{}\" is not an e-mail address. Write it as name@example.com.",
        excerpt(text)
    )))
}

/// A domain's name as DNS spells it: in lower case and in ASCII. An address may stand for its host.
pub fn domain(text: &str) -> Result<String, Refusal> {
    let typed = text.trim().trim_start_matches('@');
    let url = Url::parse(typed).ok().filter(Url::has_host);
    let host = url.as_ref().and_then(Url::host_str).unwrap_or(typed).trim_end_matches('.');
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
    };
    match Host::parse(host) {
        Ok(Host::Domain(name))
            if name.len() <= 230 && name.contains('.') && name.split('.').all(is_label) =>
        {
            Ok(name)
        }
        _ => Err(Refusal::Invalid(format!(
            "\"{}\" is not a domain. Write it as example.com.",
            excerpt(text)
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_come_from_names() {
        assert_eq!(slug_of("Pebble App").unwrap(), "pebble-app");
        assert_eq!(slug_of(" Zoë's  café / v2! ").unwrap(), "zoes-cafe-v2");
        assert_eq!(slug_of("日本語"), None);
        assert_eq!(slug(" Acme ").unwrap(), "acme");
        assert!(slug("acme/web").is_err());
        assert!(slug(&unique_slug(&"a-".repeat(40))).is_ok());
    }

    #[test]
    fn no_name_passes_for_the_human_mark() {
        for text in ["Ada (human)", "Ada (HUMAN)", "Ada ( human )", "（human）", "(hu\u{200d}man)"]
        {
            assert!(name(text, "A name").is_err(), "{text}");
        }
        assert_eq!(name("Human\nResources", "A name").unwrap(), "Human Resources");
    }

    #[test]
    fn a_domain_is_read_as_people_type_it() {
        for text in [" Example.COM. ", "@example.com", "https://example.com/callback"] {
            assert_eq!(domain(text).unwrap(), "example.com", "{text}");
        }
        assert_eq!(domain("bücher.example").unwrap(), "xn--bcher-kva.example");
        for text in ["", "com", "*.example.com", "a..b", "10.0.0.1", "ada@example.com", "a b.com"] {
            assert!(domain(text).is_err(), "{text}");
        }
    }

    #[test]
    fn addresses_match_in_any_case() {
        assert_eq!(email(" Ada@Example.COM ").unwrap(), "ada@example.com");
        for text in ["", "ada", "a@b.c\nbcc: d@e.f", "a\0@b.c", "Ada <a@b.c>"] {
            assert!(email(text).is_err(), "{text:?}");
        }
    }
}
