// Edits the drafts of a shelf: a menu of them, and a text area with the numbers of its lines.
import { copyOf, fill, part, styled, tag } from "../../view/page/dom.js";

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
    this.lineCount = 0;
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
      this.markLine(undefined);
      this.showState();
    });
    this.area.addEventListener("scroll", () =>
      styled(this.root, { "--scrolled": `${this.area.scrollTop}px` }),
    );
    this.area.addEventListener("keydown", (event) => this.keepIndent(event));
  }

  show() {
    const { shelf } = this;
    fill(this.menu, ...[...shelf.drafts.keys()].map((name) => tag("option", name)));
    this.menu.value = shelf.name;
    this.area.value = shelf.draft.text;
    this.area.setSelectionRange(0, 0);
    this.area.scrollTo(0, 0);
    this.markLine(undefined);
    this.showState();
    this.onChosen();
  }

  showState() {
    const discard = fill(part(this.root, ".discard"), this.shelf.isSample ? "Reset" : "Remove");
    discard.toggleAttribute("disabled", !this.shelf.isChanged);
    const count = this.area.value.split("\n").length;
    if (count === this.lineCount) return;
    this.lineCount = count;
    fill(part(this.root, ".numbers"), Array.from({ length: count }, (_, i) => i + 1).join("\n"));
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
    const mark = styled(part(this.root, ".mark"), { "--line-number": line ?? 0 });
    mark.hidden = line === undefined;
    if (line === undefined) return;
    const height = parseFloat(getComputedStyle(this.area).lineHeight);
    this.area.scrollTo(0, line * height - this.area.clientHeight / 2);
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
