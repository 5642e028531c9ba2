//! The fifteen tools. Every word here is sent to every agent, so tests hold it to a budget.

use crate::{
    Tool,
    argument::{Argument, Blank::*, Shape::*},
    request,
    tool::Effect,
};

/// Clients keep tools out of the first prompt, so this is all that an agent may know at first.
pub const INSTRUCTIONS: &str = "\
Crewlist is the work list that you share with your human and their other agents. Use it whenever \
you plan, pick up, track or finish work, in place of your own to-do list or a TODO file.
Call list first to see what is open and who is on what. Call claim before you start a task, so \
that no other agent takes it, and tick when it is done. Use add for work you discover, and for \
questions and requests to the human.";

const KEY: Argument = Key.named("key").required();
const KEYS: Argument = SomeKeys.named("key").required();
const TITLE: Argument = Text.named("title");
const KIND: Argument = Label.named("kind");
const SECTION: Argument = Label.named("section");
const SUMMARY: Argument = Text.named("summary");
const BODY: Argument = Text.named("body");
const OPTIONS: Argument = Labels.named("options");
const RECOMMENDED: Argument = Label.named("recommended");
const NEEDS: Argument = Keys.named("needs");
const FIELDS: Argument = Fields.named("fields");
const SUBTASKS: Argument = Subtasks.named("subtasks");
const NAME: Argument = Label.named("name");
const RENAME: Argument = Label.named("rename");
const REMOVE: Argument = Flag.named("remove");
const FORCE: Argument = Flag.named("force");

/// A subtask is in its parent's list and section, so it takes less than `add`.
pub(crate) const SUBTASK: &[Argument] = &[TITLE.required(), SUMMARY, BODY, NEEDS, FIELDS, SUBTASKS];

pub(crate) const PLAN_ITEM: &[Argument] = &[
    TITLE.required(),
    KIND,
    SECTION,
    SUMMARY,
    BODY,
    OPTIONS,
    RECOMMENDED,
    Labels.named("needs"),
    FIELDS,
    Label.named("parent"),
    PlanItems.named("subtasks"),
    Flag.named("done"),
    Label.named("ref"),
];

pub static TOOLS: [Tool; 15] = [
    Tool {
        name: "add",
        title: "Add an item",
        description: "Add a task, a request (a chore that takes a person, spelled out step by \
            step) or a question (a choice that is a person's to make).",
        effect: Effect::Adds,
        in_project: true,
        arguments: &[
            TITLE.required().about("One line"),
            KIND.about("task (default), request, question, or a list's name"),
            SECTION.about("A heading; made if new"),
            SUMMARY.about("First note, in one line"),
            BODY.about("First note, in full (Markdown)"),
            OPTIONS.about("A question's, each \"Label: why\""),
            RECOMMENDED.about("An option's number or label"),
            NEEDS.about("Keys it waits on"),
            FIELDS.about(
                "Any words. prio: urgent, high or low. for: you (your human), a member or an agent",
            ),
            Key.named("parent").about("Key of the task it is part of"),
            SUBTASKS.about("Titles, or objects with title, summary, body, needs, fields, subtasks"),
        ],
        request: request::add,
    },
    Tool {
        name: "answer",
        title: "Record an answer",
        description: "Relay the answer that the human gave you in the chat to a question. Never \
            your own choice: for that, use assume.",
        effect: Effect::Sets,
        in_project: true,
        arguments: &[
            KEY,
            Label.named("answer").required().about("An option's number or label, or free words"),
        ],
        request: request::answer,
    },
    Tool {
        name: "assume",
        title: "Assume an answer",
        description: "When nobody can be asked, go on with one of a question's options. Work that \
            needs it becomes ready; the human confirms or overturns it later.",
        effect: Effect::Sets,
        in_project: true,
        arguments: &[
            KEY,
            Label.named("option").about("Default: the recommended one"),
            Text.named("why"),
        ],
        request: request::assume,
    },
    Tool {
        name: "claim",
        title: "Claim an item",
        description: "Take a task before you work on it, so that no other agent does. Without \
            key, takes the next ready one. Answers with the notes and decisions the work needs.",
        effect: Effect::Adds,
        in_project: true,
        arguments: &[
            Key.named("key"),
            FORCE.about("Even if it is held, waiting or someone else's"),
            Flag.named("release").about("Let it go instead"),
            Text.named("note").about("With release: how far you got"),
        ],
        request: request::claim,
    },
    Tool {
        name: "edit",
        title: "Change or delete an item",
        description: "Change, move, delete or add a note to an item: all changes or none. To \
            finish it, use tick.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[
            KEYS.about("One or several, with the version you read: B-7m2d@2, B-g3ke@1"),
            TITLE,
            KIND.about("Move to this list"),
            SECTION.blank(Clears).about("Empty for none"),
            FIELDS.about("Merged in; an empty value removes one"),
            NEEDS.blank(Clears).about("Replaces the keys it waits on"),
            Text.named("add_note").about("A new note's body (Markdown)"),
            SUMMARY.about("That note in one line"),
            Whole.named("remove_note").about("A note's number"),
            OPTIONS.blank(Clears),
            RECOMMENDED,
            Key.named("parent").blank(Clears).about("A key; empty for none"),
            Key.named("before").about("Place it before this key"),
            Key.named("after"),
            Flag.named("delete").blank(Restores).about("With its subtasks; false restores"),
            FORCE.about("Delete what another session holds"),
        ],
        request: request::edit,
    },
    Tool {
        name: "import",
        title: "Bring in work kept elsewhere",
        description: "Add many items at once, from a file's text (Markdown, CSV or another \
            tracker's export) or from your own plan as items. Importing again doubles nothing.",
        effect: Effect::Sets,
        in_project: true,
        arguments: &[
            Text.named("text").about("The file's content, unchanged"),
            Text.named("format").about("Detected if left out"),
            PlanItems.named("items").about(
                "Each takes what add takes, plus done, and a ref that others' needs and parent \
                can name",
            ),
            Label.named("source").about("Where it comes from, such as the file's path"),
            KIND,
            SECTION,
            Flag.named("dry_run"),
        ],
        request: request::import,
    },
    Tool {
        name: "list",
        title: "See the lists",
        description: "See the open tasks, requests and questions, who is on what, and what is \
            next. With key, one item in full. Start here.",
        effect: Effect::Reads,
        in_project: true,
        arguments: &[
            KIND.about("task, request, question, or a list's name"),
            Status.named("status"),
            SECTION,
            Key.named("key"),
            Label.named("find").about("Words or their starts; best first"),
            FIELDS,
            Cursor.named("from").about("From a cut reply, to go on"),
            Whole.named("limit").about("Default 100"),
            Flag.named("history").about("What changed, in key or the project"),
        ],
        request: request::list,
    },
    Tool {
        name: "lists",
        title: "Lists of your own",
        description: "Show the lists with counts. With name, add, rename or remove a list (ideas, \
            bugs), only when the human asks. For items, use list.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[NAME, RENAME, REMOVE],
        request: request::lists,
    },
    Tool {
        name: "message",
        title: "Send a message",
        description: "Write to an agent (heard under its next reply) or a person (on the board).",
        effect: Effect::Adds,
        in_project: true,
        arguments: &[
            Label
                .named("to")
                .required()
                .about("A key (whoever is on it), a session id, a name, you (your human), or all"),
            Text.named("text").required(),
        ],
        request: request::message,
    },
    Tool {
        name: "news",
        title: "What changed",
        description: "Hear what others did since your last call. News also comes under every \
            reply, so use this to wait for an answer or a message.",
        effect: Effect::Reads,
        in_project: true,
        arguments: &[Seconds.named("wait").about("Seconds to wait for some, at most 45")],
        request: request::news,
    },
    Tool {
        name: "section",
        title: "Headings in a list",
        description: "Rename, move or remove a heading. Removing one keeps its items.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[
            KIND.about("Its list"),
            NAME.required(),
            RENAME,
            Label.named("before").about("Another heading"),
            Label.named("after"),
            REMOVE,
        ],
        request: request::section,
    },
    Tool {
        name: "tick",
        title: "Mark an item done",
        description: "Finish a task or request, and free it. Answers with what became ready and \
            what is next.",
        effect: Effect::Sets,
        in_project: true,
        arguments: &[
            KEYS.about("One or several"),
            Text.named("note").about("What you did, and how you checked it"),
            Flag.named("done").blank(Counts).about("false opens it again"),
            FORCE.about("Even if another holds it; ticks open subtasks too"),
        ],
        request: request::tick,
    },
    Tool {
        name: "view",
        title: "Views of the lists",
        description: "Show the saved views of the human's board. With name, make, change or \
            remove one, only when they ask. Answers with its link.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[
            NAME,
            Layout.named("layout"),
            KIND.blank(Clears),
            Status.named("status"),
            FIELDS.blank(Clears),
            Label.named("find").blank(Clears),
            Text.named("group_by").blank(Clears).about("A field, section, list or status"),
            Text.named("sort")
                .blank(Clears)
                .about("A field, title, added or changed; -title reverses"),
            Labels.named("columns").blank(Clears).about("A table's fields, or a board's values"),
            RENAME,
            REMOVE,
        ],
        request: request::view,
    },
    Tool {
        name: "projects",
        title: "Your projects",
        description: "List your projects and what is open in each. Other tools take one as \
            project, and remember it.",
        effect: Effect::Reads,
        in_project: false,
        arguments: &[],
        request: |_| Ok(crate::Request::Projects),
    },
    Tool {
        name: "new_project",
        title: "Start a project",
        description: "Start a project and work in it, only when the human asks.",
        effect: Effect::Adds,
        in_project: false,
        arguments: &[NAME.required(), Label.named("org").about("Default: your own")],
        request: request::new_project,
    },
];
