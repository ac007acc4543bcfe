//! Shortcuts, and the kinds of input that become commands instead of reaching the DOM.

use knotwork_editor::Direction::{self, Backward, Forward};
use knotwork_editor::{Block, Command, Editor, Inline, TableCommand, Unit};
use web_sys::{InputEvent, KeyboardEvent};

use crate::dom;
use crate::keystroke::Keystroke;
use crate::view::View;

/// The key code of a key that an input method has taken.
const IME_KEY_CODE: u32 = 229;
/// Safari sends the Enter that confirms a composition after `compositionend`.
const TRAILING_ENTER_MS: f64 = 100.0;

pub(crate) struct Keyboard {
    is_apple: bool,
    is_safari: bool,
    pub is_on_screen: bool,
    /// Whether Shift was down at the last key, which asks a paste for plain text.
    pub holds_shift: bool,
    /// Whether the next input comes from a key, as opposed to an input method.
    follows_key: bool,
    /// After Escape, Tab leaves the editor.
    lets_tab_leave: bool,
    /// The arrow key whose movement the browser has yet to report.
    pub vertical_move: Option<Direction>,
    /// A command to run in place of the edit that the browser is about to make.
    pub landing: Option<Command>,
    pub keystroke: Option<Keystroke>,
}

impl Keyboard {
    pub fn new() -> Self {
        Self {
            is_apple: dom::is_apple(),
            is_safari: dom::is_safari(),
            is_on_screen: dom::has_screen_keyboard(),
            holds_shift: false,
            follows_key: false,
            lets_tab_leave: false,
            vertical_move: None,
            landing: None,
            keystroke: None,
        }
    }

    pub fn holds_primary(&self, control: bool, command: bool) -> bool {
        if self.is_apple { command } else { control }
    }

    /// The key with its modifiers, such as `Mod-Shift-x`.
    fn chord(&self, event: &KeyboardEvent) -> String {
        let primary = self.holds_primary(event.ctrl_key(), event.meta_key())
            && !event.get_modifier_state("AltGraph");
        let mut key = event.key();
        // Shift, Option and other alphabets change the character, so the key's place decides.
        if primary && !key.chars().all(|c| c.is_ascii_alphabetic()) {
            let code = event.code();
            key = code.strip_prefix("Key").or(code.strip_prefix("Digit")).map_or(key, String::from);
        }
        if key.len() == 1 {
            key.make_ascii_lowercase();
        }
        let modifiers =
            [(primary, "Mod-"), (event.alt_key(), "Alt-"), (event.shift_key(), "Shift-")];
        modifiers
            .iter()
            .filter(|(is_down, _)| *is_down)
            .map(|(_, name)| *name)
            .chain([&*key])
            .collect()
    }
}

impl View {
    /// Notes a key that only types a character, which needs no update before its `beforeinput`.
    /// Returns whether it is one.
    pub fn note_typing_key(&mut self, event: &KeyboardEvent) -> bool {
        let is_plain = !self.composition.is_active()
            && !event.ctrl_key()
            && !event.meta_key()
            && event.key().chars().count() == 1;
        self.keyboard.follows_key = is_plain;
        if is_plain {
            // The page's shortcuts have no use for it.
            event.stop_propagation();
            self.keyboard.lets_tab_leave = false;
            self.keyboard.holds_shift = false;
            self.set_typing(!self.keyboard.is_on_screen);
            self.pointer.is_selecting = false;
        } else if event.key().starts_with("Page") {
            self.set_typing(false);
        }
        is_plain
    }

    pub fn on_key_down(&mut self, event: &KeyboardEvent) {
        self.keyboard.holds_shift = event.shift_key();
        self.keyboard.vertical_move = None;
        self.pointer.is_selecting = false;
        if event.default_prevented() || event.is_composing() || event.key_code() == IME_KEY_CODE {
            return;
        }
        self.end_composition();
        let chord = self.keyboard.chord(event);
        let lets_tab_leave = self.keyboard.lets_tab_leave || !self.is_editable;
        self.keyboard.lets_tab_leave =
            chord == "Escape" || (lets_tab_leave && chord == "Shift-Shift");
        match &*chord {
            "Tab" | "Shift-Tab" if lets_tab_leave => return,
            "Enter"
                if self.keyboard.is_safari
                    && dom::now_ms() - self.composition.ended_at_ms < TRAILING_ENTER_MS => {}
            // With nothing selected, this is the page's shortcut for search.
            "Mod-k" if self.editor.selection().is_empty() => return,
            "Mod-z" => self.travel(Editor::undo),
            "Mod-Shift-z" | "Mod-y" => self.travel(Editor::redo),
            "ArrowUp" | "ArrowDown" | "Shift-ArrowUp" | "Shift-ArrowDown" => {
                let direction = if chord.ends_with("Up") { Backward } else { Forward };
                if event.shift_key()
                    || !self.is_live
                    || !self.run(&Command::Table(TableCommand::Row(direction)))
                {
                    self.keyboard.vertical_move = Some(direction);
                    return;
                }
            }
            chord => match shortcut(chord, self.keyboard.is_apple) {
                Some(command) => drop(self.run(&command)),
                None => return,
            },
        }
        event.prevent_default();
    }

    pub fn on_before_input(&mut self, event: &InputEvent) {
        self.keyboard.landing = None;
        self.keyboard.vertical_move = None;
        let follows_key = std::mem::take(&mut self.keyboard.follows_key);
        let kind = event.input_type();
        let (text, selection) = (self.editor.document().text(), self.editor.selection());
        let command = match &*kind {
            "insertText" => {
                match event.data().map(|data| knotwork_markdown::normalize(&data).to_string()) {
                    Some(data) if data == "\n" => Command::Newline,
                    Some(data)
                        if data.contains('\n')
                            || (!selection.is_empty() && !event.is_composing()) =>
                    {
                        Command::Type(data)
                    }
                    // The caret has moved since the last draw, perhaps into text that is hidden.
                    Some(data)
                        if self.revealed != Some(selection) && !self.composition.is_active() =>
                    {
                        Command::Type(data)
                    }
                    data if follows_key => {
                        self.keyboard.keystroke =
                            data.and_then(|data| self.foresee_keystroke(data));
                        return;
                    }
                    _ => return self.await_committed_text(),
                }
            }
            "insertReplacementText" => return self.await_committed_text(),
            "insertParagraph" => Command::Newline,
            "insertLineBreak" => Command::LineBreak,
            "deleteContentBackward" => Command::Delete(Backward, Unit::Grapheme),
            "deleteContentForward" | "deleteContent" => Command::Delete(Forward, Unit::Grapheme),
            "deleteWordBackward" => Command::Delete(Backward, Unit::Word),
            "deleteWordForward" => Command::Delete(Forward, Unit::Word),
            "deleteSoftLineBackward" | "deleteHardLineBackward" => {
                Command::Delete(Backward, Unit::Line)
            }
            "deleteSoftLineForward" | "deleteHardLineForward" => {
                Command::Delete(Forward, Unit::Line)
            }
            "formatBold" => Command::Toggle(Inline::Bold),
            "formatItalic" => Command::Toggle(Inline::Italic),
            "formatStrikeThrough" => Command::Toggle(Inline::Strikethrough),
            "historyUndo" | "historyRedo" => {
                event.prevent_default();
                return self.travel(if kind == "historyUndo" {
                    Editor::undo
                } else {
                    Editor::redo
                });
            }
            // Text dragged to another place is a copy, since the browser sees only the drawn lines.
            _ if kind.starts_with("format") || kind == "deleteByDrag" => {
                return event.prevent_default();
            }
            _ => return,
        };
        if self.keyboard.is_on_screen
            && selection.is_empty()
            && matches!(command, Command::Delete(Backward, Unit::Grapheme))
        {
            // Within a line's words, the keyboard knows best how much it means to delete.
            let edit = command.edit(self.editor.document(), selection);
            let deleted = edit.and_then(|edit| edit.change.extent()).map(|range| text.slice(range));
            if deleted.is_some_and(|deleted| deleted == " " || !deleted.ends_with([' ', '\n'])) {
                return;
            }
        }
        if !event.cancelable()
            || (self.keyboard.is_on_screen && command == Command::Newline && selection.is_empty())
        {
            self.keyboard.landing = Some(command);
        } else {
            event.prevent_default();
            self.run(&command);
        }
    }
}

fn shortcut(chord: &str, is_apple: bool) -> Option<Command> {
    let selects = chord.contains("Shift-");
    Some(match chord {
        "Tab" | "Mod-]" => Command::Indent,
        "Shift-Tab" | "Mod-[" => Command::Outdent,
        "Shift-Enter" => Command::LineBreak,
        "Mod-Enter" => Command::ToggleTask,
        "Alt-ArrowUp" => Command::MoveLines(Backward),
        "Alt-ArrowDown" => Command::MoveLines(Forward),
        "Mod-Home" | "Mod-Shift-Home" => Command::Jump { to: Backward, selects },
        "Mod-End" | "Mod-Shift-End" => Command::Jump { to: Forward, selects },
        "Mod-ArrowUp" | "Mod-Shift-ArrowUp" if is_apple => Command::Jump { to: Backward, selects },
        "Mod-ArrowDown" | "Mod-Shift-ArrowDown" if is_apple => {
            Command::Jump { to: Forward, selects }
        }
        "Mod-a" => Command::SelectAll,
        "Mod-b" => Command::Toggle(Inline::Bold),
        "Mod-i" => Command::Toggle(Inline::Italic),
        "Mod-e" => Command::Toggle(Inline::Code),
        "Mod-k" => Command::Link,
        "Mod-Shift-x" => Command::Toggle(Inline::Strikethrough),
        "Mod-Shift-h" => Command::Toggle(Inline::Highlight),
        "Mod-Shift-7" => Command::SetBlock(Block::Numbered),
        "Mod-Shift-8" => Command::SetBlock(Block::Bulleted),
        "Mod-Shift-9" => Command::SetBlock(Block::Task),
        "Mod-Shift-b" => Command::SetBlock(Block::Quote),
        _ => match chord.strip_prefix("Mod-Alt-")?.parse().ok()? {
            0 => Command::SetBlock(Block::Paragraph),
            level @ 1..=6 => Command::SetBlock(Block::Heading(level)),
            _ => return None,
        },
    })
}
