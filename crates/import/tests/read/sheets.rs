use insta::assert_snapshot;

use crate::shown;

#[test]
fn linear() {
    assert_snapshot!(shown(include_str!("../samples/linear.csv")));
}

#[test]
fn jira() {
    assert_snapshot!(shown(include_str!("../samples/jira.csv")));
}

#[test]
fn jira_in_another_language() {
    assert_snapshot!(shown(
        "Résumé,Clé de ticket,ID de ticket,État,Résolution,Date d'échéance,Lien de ticket sortant (Blocks),Catégorie d'état\n\
         Carte,CAF-1,1,En ligne,Terminé,19/févr./26 12:00 AM,CAF-2,Terminé\n\
         Prix,CAF-2,2,En cours,,,,En cours\n"
    ));
}

#[test]
fn any_sheet() {
    assert_snapshot!(shown(include_str!("../samples/sheet.csv")));
}

#[test]
fn asana_names_parents_by_title() {
    assert_snapshot!(shown(
        "Task ID,Created At,Completed At,Last Modified,Name,Section/Column,Tags,Parent task,Blocked By (Dependencies)\n\
         11,2026-01-01,,2026-01-01,Launch,Doing,\"a, b\",,\n\
         12,2026-01-01,2026-01-03,2026-01-03,Draft,,,Launch,\n\
         13,2026-01-01,,2026-01-03,Send,Doing,,,\"11, 12\"\n"
    ));
}

#[test]
fn todoist() {
    assert_snapshot!(shown(
        "TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE\nmeta,view_style=list,,,,,,\nsection,Packing,,,,,,\n\
         task,Kitchen @boxes,Plates first,1,1,Kai (1),Ann (2),every monday\nnote,Mind the glass,,,,Kai (1),,\n,,,,,,,\ntask,Cups,,4,2,,,\n"
    ));
}

#[test]
fn what_is_ambiguous_is_named() {
    assert_snapshot!(
        [
            shown("Title,Due\nPay,01/02/2026\n"),
            shown("Title,Status\nPay, or else,Open\n,Open\nTotal,2\n"),
            shown("Title,Status\nOne,Open\n\"Two,Open\nThree,Open\n"),
            shown("Title,Status\n\"One,Open\nTwo,Open\n\"Three\",Open\n"),
            shown("sku,price\n1,2\n3,4\n"),
        ]
        .join("\n")
    );
}

#[test]
fn jira_keeps_custom_fields_and_attachments_and_its_markup_becomes_markdown() {
    assert_snapshot!(shown(
        "Summary,Issue key,Issue id,Description,Custom field (Rank),Custom field (Criteria),Custom field (Story Points),Attachment\n\
         Menu,CAF-1,1,\"h2. Steps\n# Open {{menu.rs}}\n#* See [the board|https://example.com/b]\n{code:sh}# as root{code}\",\
         0|i0:,It is hot,3.0,01/Jan/26 9:00 AM;ann;soup.png;https://example.com/soup\n"
    ));
}

#[test]
fn jira_in_polish() {
    let file = "Podsumowanie,Status,Klucz zgłoszenia,Id. zgłoszenia,Element nadrzędny\nKarta,Gotowe,K-1,10,\nZupa,Gotowe,K-2,11,10\n";
    assert_eq!(
        shown(file),
        "jira\n[x] Karta  source-id:K-1\n[x] Zupa  source-id:K-2  (under Karta)\n\
         warning: Left out 2 cells that an item has no place for, under Id. zgłoszenia.\n"
    );
}

#[test]
fn azure_devops_has_a_title_column_for_each_level() {
    let file = "State,Title 1,Title 2,Title 3\nNew,Shop,,\nNew,,Cart,\nClosed,,,Sum\nRemoved,,Fax,\nNew,Blog,,\n";
    let expected = "csv\n[ ] Shop\n[ ] Cart  (under Shop)\n[x] Sum  (under Cart)\n[ ] Blog\nskipped 1 cancelled\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn notion_puts_an_address_after_each_name() {
    let file = "Name,Parent item,Blocked by\n\"Dig, deep\",null,\nRake,,\n\
        Sow,Rake (https://example.com/2),\nReap,,\"Dig, deep (https://example.com/1), Sow (https://example.com/3)\"\n";
    let expected = "csv\n[ ] Dig, deep\n[ ] Rake\n[ ] Sow  (under Rake)\n[ ] Reap  (needs Dig, deep)  (needs Sow)\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn a_share_that_is_complete_is_done_only_when_it_is_whole() {
    let file = "Task;% Complete\nA;0.25\nB;50,00\nC;1%\nD;1.0\nE;100\nF;100.0 %\nG;31.01.2026\n";
    let plan = crewlist_import::read(file.as_bytes(), None).unwrap();
    let done: Vec<_> = plan.items.iter().map(|item| item.done).collect();
    assert_eq!(done, [false, false, false, true, true, true, true]);
    assert_eq!(plan.items[2].fields["%-complete"], "1%");
}

#[test]
fn a_row_is_never_taken_for_the_header_that_lacks_a_title() {
    let file = "Issue key,Type,Status,Priority,Assignee,Votes\nCAF-1,Task,Done,Low,Ann,0\nCAF-2,Bug,Open,Low\n";
    assert!(shown(file).contains("(line 1): no column is named like a title"), "{}", shown(file));
}

#[test]
fn ids_in_exponent_notation_are_written_out() {
    let file = "ID;Title;Parent\n1,006E+04;Dig;\n12e4;Sow;10060\n7;Rake;\n8;Reap;7.00E+00\n";
    let expected = "csv\n[ ] Dig  source-id:10060\n[ ] Sow  source-id:12e4  (under Dig)\n\
        [ ] Rake  source-id:7\n[ ] Reap  source-id:8  (under Rake)\n";
    assert_eq!(shown(file), expected);
}

#[test]
fn a_rounded_id_is_no_id() {
    let file = "Task ID,Name,Section/Column\n1.20735E+15,Call,\n1.20735E+15,Call,\n";
    let shown = shown(file);
    assert!(shown.starts_with("csv\n[ ] Call\n[ ] Call\nwarning: Left out 2 ids that"), "{shown}");
}

#[test]
fn a_date_that_lost_its_format_may_have_a_time() {
    assert_eq!(shown("Task;Due\nDig;46056,39583\n"), "csv\n[ ] Dig  due:2026-02-03\n");
}
