//! A file as people save it reads like a clean one.

use crewlist_import::read;

use crate::damage::SAMPLES;
use crate::shown;

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn in_any_unicode_encoding_and_with_any_line_ends() {
    for sample in SAMPLES {
        let marked = format!("\u{feff}{sample}");
        let variants = [
            ("a BOM", marked.clone().into_bytes()),
            ("CRLF", sample.replace('\n', "\r\n").into_bytes()),
            ("CR", sample.replace('\n', "\r").into_bytes()),
            ("no last line end", sample.trim_end().into()),
            ("UTF-16LE", utf_16(&marked, u16::to_le_bytes)),
            ("UTF-16BE", utf_16(&marked, u16::to_be_bytes)),
        ];
        let clean = read(sample.as_bytes(), None).unwrap();
        for (name, bytes) in variants {
            assert_eq!(read(&bytes, None).as_ref(), Ok(&clean), "{name}");
        }
    }
}

#[test]
fn in_a_windows_code_page() {
    let polish =
        b"Task\nZa\xbf\xf3\xb3\xe6 g\xea\x9cl\xb9 ja\x9f\xf1 i sprawd\x9f p\xb3atno\x9cci\n";
    assert!(shown(polish).contains("Zażółć gęślą jaźń i sprawdź płatności"), "{}", shown(polish));
    let russian = b"- [ ] \xcf\xf0\xee\xe2\xe5\xf0\xe8\xf2\xfc \xf1\xf7\xe5\xf2\xe0 \xe7\xe0 \xec\xe0\xf0\xf2\n";
    assert!(shown(russian).contains("[ ] Проверить счета за март\n"), "{}", shown(russian));
    let shown = shown(b"Title;Owner\r\nCaf\xe9 \x96 5 \x80;Zo\xeb\r\n");
    assert!(
        shown.starts_with("csv\n[ ] Café – 5 €  assignee:Zoë\nwarning: The file is not UTF-8"),
        "{shown}"
    );
}

#[test]
fn as_a_spreadsheet_saves_it() {
    for sample in [include_str!("../samples/sheet.csv"), include_str!("../samples/jira.csv")] {
        let sample = sample.replace(';', " ");
        let (header, rows) = sample.split_once('\n').unwrap();
        let ragged: String =
            rows.lines().map(|row| format!("{}\n", row.trim_end_matches(','))).collect();
        let variants = [
            ("semicolons", sample.replace(',', ";")),
            ("a sep line", format!("sep=;\n{}", sample.replace(',', ";"))),
            ("tabs", sample.replace(',', "\t")),
            ("spaces", sample.replace(',', ", ")),
            ("capitals", format!("{}\n{rows}", header.to_uppercase().replace(',', " , "))),
            ("empty rows", sample.replace('\n', "\n,,,\n\n")),
            ("ragged rows", format!("{header}\n{ragged}")),
            ("the header again", format!("{sample}{header}\n")),
            ("decomposed accents", sample.replace('é', "e\u{301}")),
        ];
        for (name, text) in variants {
            assert_eq!(shown(text).to_lowercase(), shown(&sample).to_lowercase(), "{name}");
        }
        let titled = shown(format!("Tasks,,\nName,Opening\n\n{sample}"));
        let counted = "warning: Left out 2 lines above the header: 1–2.\n";
        assert!(titled.contains(counted), "{titled}");
        assert_eq!(titled.replace(counted, ""), shown(&sample));
    }
}

#[test]
fn what_is_not_text_that_we_read_is_named() {
    let cases: [(&[u8], &str); 5] = [
        (b"PK\x03\x04\x14\0", "Excel workbook"),
        (b"<!DOCTYPE html>\n<p>Sign in</p>", "web page"),
        (b"- [ ] One\n- [ ] T\0wo, and a longer tail\n", "(line 2): it holds a NUL byte"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as .xlsx"),
        (
            b"\xef\xbb\xbf- [ ] Caf\xc3\xa9\n- [ ] Caf\xc3",
            "(line 2): it is UTF-8 text with damaged bytes",
        ),
    ];
    for (bytes, cause) in cases {
        assert!(shown(bytes).contains(cause), "{}", shown(bytes));
    }
}
