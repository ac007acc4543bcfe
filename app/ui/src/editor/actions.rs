//! Everything that a menu or a toolbar offers.

use icondata_lu as lu;
use knotwork_editor::Direction::{Backward, Forward};
use knotwork_editor::{Block, Command, Construct, Inline, TableCommand, Trigger};
use knotwork_surface::Surface;

use super::attachments::Attachments;
use super::session::Session;

#[derive(Clone)]
pub struct Action {
    pub label: &'static str,
    pub icon: icondata_core::Icon,
    /// The Markdown that does the same, which the `/` menu shows.
    pub hint: &'static str,
    pub deed: Deed,
}

#[derive(Clone)]
pub enum Deed {
    Run(Command),
    Undo,
    Redo,
    Attach,
    OpenMenu,
}

impl Deed {
    pub fn perform(&self, session: Session, attachments: Attachments) {
        match self {
            Self::Run(command) => session.run(command),
            Self::Undo => _ = session.with_surface(Surface::undo),
            Self::Redo => _ = session.with_surface(Surface::redo),
            Self::OpenMenu => {
                session.with_surface(|surface| {
                    surface
                        .edit(|document, selection| Some(Trigger::open_menu(document, selection)))
                });
            }
            Self::Attach => attachments.pick(),
        }
    }
}

impl From<Command> for Deed {
    fn from(command: Command) -> Self {
        Self::Run(command)
    }
}

macro_rules! actions {
    ($($key:ident $icon:ident $($hint:literal)? => $deed:expr,)*) => {
        vec![$(Action {
            label: tr!(editor.$key),
            icon: lu::$icon,
            hint: concat!("" $(, $hint)?),
            deed: $deed.into(),
        }),*]
    };
}

pub fn formatting() -> Vec<Action> {
    actions! {
        bold LuBold "**" => Command::Toggle(Inline::Bold),
        italic LuItalic "*" => Command::Toggle(Inline::Italic),
        strikethrough LuStrikethrough "~~" => Command::Toggle(Inline::Strikethrough),
        highlight LuHighlighter "==" => Command::Toggle(Inline::Highlight),
        inline_code LuCode "`" => Command::Toggle(Inline::Code),
        inline_math LuRadical "$" => Command::Toggle(Inline::Math),
        link LuLink "[]()" => Command::Link,
    }
}

pub fn blocks() -> Vec<Action> {
    actions! {
        heading_1 LuHeading1 "#" => Command::SetBlock(Block::Heading(1)),
        heading_2 LuHeading2 "##" => Command::SetBlock(Block::Heading(2)),
        heading_3 LuHeading3 "###" => Command::SetBlock(Block::Heading(3)),
        bulleted_list LuList "-" => Command::SetBlock(Block::Bulleted),
        numbered_list LuListOrdered "1." => Command::SetBlock(Block::Numbered),
        task_list LuListTodo "- [ ]" => Command::SetBlock(Block::Task),
        quote LuTextQuote ">" => Command::SetBlock(Block::Quote),
    }
}

pub fn constructs() -> Vec<Action> {
    actions! {
        table LuTable "|" => Command::Insert(Construct::Table),
        code_block LuSquareCode "```" => Command::Insert(Construct::Code),
        attach LuImage => Deed::Attach,
        wikilink LuFileSymlink "[[" => Command::Insert(Construct::Wikilink),
        rule LuMinus "---" => Command::Insert(Construct::Rule),
        math_block LuSigma "$$" => Command::Insert(Construct::Math),
        diagram LuWorkflow "mermaid" => Command::Insert(Construct::Diagram),
        alert_note LuInfo "[!NOTE]" => Command::Insert(Construct::Alert("NOTE")),
        alert_tip LuLightbulb "[!TIP]" => Command::Insert(Construct::Alert("TIP")),
        alert_important LuMessageSquareWarning "[!IMPORTANT]" => Command::Insert(Construct::Alert("IMPORTANT")),
        alert_warning LuTriangleAlert "[!WARNING]" => Command::Insert(Construct::Alert("WARNING")),
        alert_caution LuOctagonAlert "[!CAUTION]" => Command::Insert(Construct::Alert("CAUTION")),
        details LuListCollapse "<details>" => Command::Insert(Construct::Details),
        two_columns LuColumns2 => Command::Insert(Construct::Columns(2)),
        three_columns LuColumns3 => Command::Insert(Construct::Columns(3)),
        four_columns LuColumns4 => Command::Insert(Construct::Columns(4)),
        footnote LuSuperscript "[^1]" => Command::Insert(Construct::Footnote),
        front_matter LuTags => Command::Insert(Construct::FrontMatter),
        paragraph LuPilcrow => Command::SetBlock(Block::Paragraph),
    }
}

pub fn rows() -> Vec<Action> {
    actions! {
        row_above LuArrowUpToLine => Command::Table(TableCommand::InsertRow(Backward)),
        row_below LuArrowDownToLine => Command::Table(TableCommand::InsertRow(Forward)),
        delete_row LuTrash2 => Command::Table(TableCommand::DeleteRow),
    }
}

pub fn columns() -> Vec<Action> {
    actions! {
        column_before LuArrowLeftToLine => Command::Table(TableCommand::InsertColumn(Backward)),
        column_after LuArrowRightToLine => Command::Table(TableCommand::InsertColumn(Forward)),
        align_column LuAlignCenter => Command::Table(TableCommand::CycleAlignment),
        delete_column LuTrash2 => Command::Table(TableCommand::DeleteColumn),
    }
}

/// What a phone's keyboard has no keys for.
pub fn keys() -> Vec<Action> {
    actions! {
        undo LuUndo2 => Deed::Undo,
        redo LuRedo2 => Deed::Redo,
        insert LuPlus => Deed::OpenMenu,
        outdent LuArrowLeftFromLine => Command::Outdent,
        indent LuArrowRightFromLine => Command::Indent,
    }
}
