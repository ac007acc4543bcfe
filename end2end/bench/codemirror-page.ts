// The page script of the editor that typing is measured against.

import { markdown } from "@codemirror/lang-markdown";
import { EditorView, minimalSetup } from "codemirror";
import { yCollab } from "y-codemirror.next";
import { Awareness } from "y-protocols/awareness";
import * as Y from "yjs";

export interface CodeMirrorPage {
  /** Opens `text` with the caret at `caret`. */
  start(text: string, caret: number): void;
  storedText(): string;
}

const doc = new Y.Doc();
const shared = doc.getText("markdown");

const page: CodeMirrorPage = {
  start(text, caret) {
    shared.insert(0, text);
    const extensions = [
      minimalSetup,
      markdown(),
      yCollab(shared, new Awareness(doc)),
      EditorView.lineWrapping,
    ];
    const view = new EditorView({ doc: text, extensions, parent: document.body });
    view.focus();
    view.dispatch({ selection: { anchor: caret }, scrollIntoView: true });
  },
  storedText: () => shared.toJSON(),
};

Object.assign(window, page);
