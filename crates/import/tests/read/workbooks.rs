use std::io::{Cursor, Read, Write};

use insta::assert_snapshot;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::shown;

/// Saved by openpyxl. It has a title row, merged cells, dates, percentages, a link, a comment and a
/// struck title, and beside its two sheets of tasks one of people, a hidden and an empty one.
const WORKBOOK: &[u8] = include_bytes!("../samples/workbook.xlsx");

/// The workbook with other rows in its first sheet.
fn with_rows(rows: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(WORKBOOK)).expect("a sound archive");
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).expect("a sound archive");
        let (name, mut content) =
            (String::from_utf8(part.name_raw().into()).expect("a sound archive"), Vec::new());
        part.read_to_end(&mut content).expect("a sound archive");
        if name == "xl/worksheets/sheet1.xml" {
            content = format!("<worksheet><sheetData>{rows}").into();
        }
        writer.start_file(name, SimpleFileOptions::default()).expect("a sound archive");
        writer.write_all(&content).expect("a sound archive");
    }
    writer.finish().expect("a sound archive").into_inner()
}

fn cell(at: &str, text: &str) -> String {
    format!(r#"<row><c r="{at}" t="inlineStr"><is><t>{text}</t></is></c></row>"#)
}

#[test]
fn as_people_lay_one_out() {
    assert_snapshot!(shown(WORKBOOK));
}

#[test]
fn a_far_cell_costs_no_more_than_a_near_one() {
    let rows = cell("A1", "Task") + &cell("A1048576", "Dig") + "</sheetData></worksheet>";
    assert!(shown(with_rows(&rows)).starts_with("xlsx\n## Opening\n[ ] Dig\n"));
}

#[test]
fn one_that_unpacks_to_too_much_is_refused() {
    // The sizes that the archive's directory states, which are 24 bytes into each entry.
    let stating = |size: u32| {
        let mut file = WORKBOOK.to_vec();
        let entry = file.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
        file[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        shown(file)
    };
    assert!(stating(200 << 20).contains("past the limit of 100 MB when unpacked"));
    assert!(stating(1).contains("no Excel workbook"), "{}", stating(1));

    let merged =
        r#"</sheetData><mergeCells><mergeCell ref="A1:A1048576"/></mergeCells></worksheet>"#;
    let refusal = shown(with_rows(&(cell("A1", &"x".repeat(30_000)) + merged)));
    assert!(refusal.contains("past the limit of 100 MB when unpacked"), "{refusal}");
}

#[test]
fn one_that_is_cut_short_is_refused() {
    for file in [WORKBOOK[..WORKBOOK.len() / 2].to_vec(), with_rows("<row><c")] {
        assert!(shown(&file).contains("Save the sheet as .xlsx or CSV"), "{}", shown(&file));
    }
}

#[test]
fn a_formula_without_a_result_gives_its_link_or_is_counted() {
    let formula = |at: &str, text: &str| format!(r#"<row><c r="{at}"><f>{text}</f><v/></c></row>"#);
    let rows = cell("A1", "Task")
        + &formula("A2", r#"HYPERLINK("https://example.com/g","Dig")"#)
        + &formula("A3", "UPPER(A2)");
    let read = shown(with_rows(&(rows + "</sheetData></worksheet>")));
    for part in ["[ ] Dig", "https://example.com/g", "Left out 1 formula without a saved result"] {
        assert!(read.contains(part), "{read}");
    }
}
