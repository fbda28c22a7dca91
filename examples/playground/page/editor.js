// Edits the drafts of a shelf: a menu of them, and a text area with the numbers of its lines.
import { copyOf, fill, part, tag } from "../../view/page/dom.js";

/** @import { Shelf } from "./shelf.js" */

export class Editor {
  /** @param {HTMLElement} place that it takes @param {string} label @param {Shelf} shelf
   * @param {() => void} onChosen is told when it shows another draft */
  constructor(place, label, shelf, onChosen) {
    this.shelf = shelf;
    this.onChosen = onChosen;
    this.root = copyOf("#editor");
    this.menu = /** @type {HTMLSelectElement} */ (part(this.root, "select"));
    this.area = /** @type {HTMLTextAreaElement} */ (part(this.root, "textarea"));
    this.menu.ariaLabel = `Choose a ${label.toLowerCase()}`;
    this.area.ariaLabel = label;
    this.lines = part(this.root, ".lines");
    place.replaceWith(this.root);

    this.menu.addEventListener("change", () => {
      shelf.choose(this.menu.value);
      this.show();
    });
    part(this.root, ".discard").addEventListener("click", () => {
      if (shelf.draft.text !== shelf.samples.get(shelf.name)?.text)
        if (!confirm(`Lose your text of “${shelf.name}”?`)) return;
      shelf.discard();
      this.show();
    });
    this.area.addEventListener("input", () => {
      shelf.edit({ text: this.area.value });
      this.showLines();
      this.showState();
    });
    this.area.addEventListener("scroll", () => this.lines.scrollTo(0, this.area.scrollTop));
    this.area.addEventListener("keydown", (event) => this.keepIndent(event));
  }

  show() {
    const { shelf } = this;
    fill(this.menu, ...[...shelf.drafts.keys()].map((name) => tag("option", name)));
    this.menu.value = shelf.name;
    this.area.value = shelf.draft.text;
    this.area.setSelectionRange(0, 0);
    this.area.scrollTo(0, 0);
    this.showLines();
    this.showState();
    this.onChosen();
  }

  showState() {
    const discard = fill(part(this.root, ".discard"), this.shelf.isSample ? "Reset" : "Remove");
    discard.toggleAttribute("disabled", !this.shelf.isChanged);
  }

  /** Brings the copy behind the text up to date, and touches only the lines that have changed. */
  showLines() {
    const texts = this.area.value.split("\n");
    const rows = [...this.lines.children];
    for (const row of rows.slice(texts.length)) row.remove();
    texts.forEach((text, i) => {
      const row = rows[i] ?? this.lines.appendChild(tag("div"));
      if (row.textContent !== text) row.textContent = text;
    });
    this.markLine(undefined);
  }

  /** Tab is left to move the focus. @param {KeyboardEvent} event */
  keepIndent(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const before = this.area.value.slice(0, this.area.selectionStart);
    const [indent] = /^ */.exec(before.slice(before.lastIndexOf("\n") + 1)) ?? [];
    // Only this way of inserting can be undone.
    if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }

  /** Shades the line of an error, and scrolls to it. @param {number | undefined} line */
  markLine(line) {
    this.lines.querySelector(".mark")?.classList.remove("mark");
    const row = this.lines.children[(line ?? 0) - 1];
    if (!(row instanceof HTMLElement)) return;
    row.classList.add("mark");
    this.area.scrollTo(0, row.offsetTop - this.area.clientHeight / 2);
  }

  /** @param {number} line */
  selectLine(line) {
    const lines = this.area.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    this.area.focus();
    this.area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.markLine(line);
  }
}
