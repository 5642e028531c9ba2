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
        description: "Add a task, a request (a chore for a person, step by step) or a question (a \
            person's choice).",
        effect: Effect::Adds,
        in_project: true,
        arguments: &[
            TITLE.required(),
            KIND.about("task (default), request, question, or a list's name"),
            SECTION.about("A heading"),
            SUMMARY.about("First note, in one line"),
            BODY.about("That note in full"),
            OPTIONS.about("A question's, each \"Label: why\""),
            RECOMMENDED,
            NEEDS.about("Keys it waits on"),
            FIELDS.about(
                "Any. prio: urgent, high, low. for: you (your human), a name. start, due: a day. \
                 start: someday. repeat: every monday",
            ),
            Key.named("parent").about("A key"),
            SUBTASKS.about("Titles, or objects like this one"),
        ],
        request: request::add,
    },
    Tool {
        name: "answer",
        title: "Record an answer",
        description: "Relay the human's answer from the chat. For your own choice, use assume.",
        effect: Effect::Sets,
        in_project: true,
        arguments: &[KEY, Label.named("answer").required().about("An option, or free words")],
        request: request::answer,
    },
    Tool {
        name: "assume",
        title: "Assume an answer",
        description: "When nobody can be asked, go on with an option. The human may overturn it.",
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
        description: "Take a task before you work on it. Without key, the next ready one: anywhere, \
            or by section, parent or fields.",
        effect: Effect::Adds,
        in_project: true,
        arguments: &[
            Key.named("key"),
            SECTION,
            Key.named("parent"),
            FIELDS,
            FORCE,
            Flag.named("release").about("Let it go instead"),
            Text.named("note").about("With release: how far you got"),
        ],
        request: request::claim,
    },
    Tool {
        name: "edit",
        title: "Change or delete an item",
        description: "Change, move, delete or add a note to items. To finish one, use tick.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[
            KEYS.about("One or several: B-7m2d@2, B-g3ke@1"),
            TITLE,
            KIND.about("Move to this list"),
            SECTION.blank(Clears),
            FIELDS.about("Merged in; empty removes"),
            NEEDS.blank(Clears).about("Replaces them"),
            Text.named("add_note"),
            SUMMARY.about("That note in one line"),
            Whole.named("remove_note"),
            OPTIONS.blank(Clears),
            RECOMMENDED,
            Key.named("parent").blank(Clears),
            Key.named("before").about("A key"),
            Key.named("after"),
            Flag.named("delete").blank(Restores).about("false restores"),
            FORCE,
        ],
        request: request::edit,
    },
    Tool {
        name: "import",
        title: "Bring in work kept elsewhere",
        description: "Add many items, from a file's text (Markdown, CSV, a tracker's export) or your \
            plan as items. Safe to repeat.",
        effect: Effect::Sets,
        in_project: true,
        arguments: &[
            Text.named("text").about("The file's content, unchanged"),
            Text.named("format"),
            PlanItems.named("items").about("As for add, plus done, and a ref for needs and parent"),
            Label.named("source").about("The file's path"),
            KIND,
            SECTION,
            Flag.named("dry_run"),
        ],
        request: request::import,
    },
    Tool {
        name: "list",
        title: "See the lists",
        description: "See what is open, who is on what and what is next. With key, one item in full. \
            Start here.",
        effect: Effect::Reads,
        in_project: true,
        arguments: &[
            KIND,
            Status.named("status"),
            SECTION,
            Key.named("key"),
            Label.named("find"),
            FIELDS.about("Also by: a name, verdict: failed"),
            Label.named("since").about("monday, 7d. Alone: a digest"),
            Cursor.named("from"),
            Whole.named("limit"),
            Flag.named("history"),
        ],
        request: request::list,
    },
    Tool {
        name: "lists",
        title: "Lists of your own",
        description: "Show the lists. With name, add, rename or remove one, only if asked.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[NAME, RENAME, REMOVE],
        request: request::lists,
    },
    Tool {
        name: "message",
        title: "Send a message",
        description: "Write to an agent or a person.",
        effect: Effect::Adds,
        in_project: true,
        arguments: &[
            Label.named("to").required().about("A key, session, name, you (your human) or all"),
            Text.named("text").required(),
        ],
        request: request::message,
    },
    Tool {
        name: "news",
        title: "What changed",
        description: "Hear what others did, or wait for an answer. Every reply has news too.",
        effect: Effect::Reads,
        in_project: true,
        arguments: &[Seconds.named("wait").about("Seconds, up to 45")],
        request: request::news,
    },
    Tool {
        name: "section",
        title: "Headings in a list",
        description: "Rename, move, park or remove a heading. Its items stay.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[
            KIND,
            NAME.required(),
            RENAME,
            Label.named("before"),
            Label.named("after"),
            Flag.named("park").blank(Restores),
            REMOVE,
        ],
        request: request::section,
    },
    Tool {
        name: "tick",
        title: "Mark an item done",
        description: "Finish a task or request.",
        effect: Effect::Sets,
        in_project: true,
        arguments: &[
            KEYS.about("One or several"),
            Text.named("note").about("What you did, and how you checked it"),
            Flag.named("done").blank(Counts).about("false opens it again"),
            FORCE,
        ],
        request: request::tick,
    },
    Tool {
        name: "view",
        title: "Views of the lists",
        description: "Show the board's saved views. With name, make, change or remove one, only if \
            asked.",
        effect: Effect::Removes,
        in_project: true,
        arguments: &[
            NAME,
            Layout.named("layout"),
            KIND.blank(Clears),
            Status.named("status"),
            FIELDS.blank(Clears),
            Label.named("find").blank(Clears),
            Text.named("group_by").blank(Clears),
            Text.named("sort").blank(Clears).about("-title reverses"),
            Labels.named("columns").blank(Clears),
            RENAME,
            REMOVE,
        ],
        request: request::view,
    },
    Tool {
        name: "projects",
        title: "Your projects",
        description: "Today in all your projects: what waits for the human, is due or failed, and who \
            is at work. Other tools take one as project, and remember it.",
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
