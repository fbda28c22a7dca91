// Shows as much of Markdown as the lessons use. The caller decides what links and listings become.
import { table, tag } from "../../view/page/dom.js";

/** @typedef {object} Rendering
 * @property {(text: string) => Child} code
 * @property {(text: string, target: string) => Child} link
 * @property {(language: string, text: string) => HTMLElement} listing
 */

/** @param {string} text @param {Rendering} rendering @returns {Child[]} */
function inlineMarkup(text, rendering) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*|\[[^\]]+\]\([^)]+\))/).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece.startsWith("`")) return rendering.code(piece.slice(1, -1));
    if (piece.startsWith("*")) return tag("b", piece.slice(2, -2));
    const [words, target] = piece.slice(1, -1).split("](");
    return rendering.link(words, target);
  });
}

/** @param {string} block @param {Rendering} rendering */
function blockMarkup(block, rendering) {
  /** @param {string} name @param {string} text */
  const styledText = (name, text) => tag(name, ...inlineMarkup(text, rendering));
  const listing = /^```(\w*)\n(.*)\n```$/s.exec(block);
  if (listing) return rendering.listing(listing[1], listing[2]);
  const heading = /^(#+) (.*)/.exec(block);
  if (heading) return styledText(`h${heading[1].length + 1}`, heading[2]);
  if (block.startsWith("- ")) {
    const items = block.split(/^- /m).slice(1);
    return tag("ul", ...items.map((item) => styledText("li", item)));
  }
  if (!block.startsWith("|")) return styledText("p", block);
  const [head, , ...rows] = block.split("\n").map((row) => row.split("|").slice(1, -1));
  const cells = rows.map((row) => row.map((cell) => styledText("span", cell)));
  return table(head, cells);
}

/** @param {string} text @param {Rendering} rendering */
export function renderMarkdown(text, rendering) {
  const article = tag("article");
  let parent = article;
  for (const [block] of text.matchAll(/^```.*?^```|[^\n]+(?:\n[^\n]+)*/gms)) {
    const folded = /^<details><summary>(.*)<\/summary>$/.exec(block);
    if (folded) parent = article.appendChild(tag("details", tag("summary", folded[1])));
    else if (block === "</details>") parent = article;
    else parent.append(blockMarkup(block, rendering));
  }
  return article;
}
