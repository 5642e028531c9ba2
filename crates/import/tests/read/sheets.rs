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
