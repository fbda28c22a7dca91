// The pages of docs/lessons, with their commands made into links that run them, and their places
// into links that show them.
import { tag } from "../../view/page/dom.js";
import { contestJob } from "./contest.js";
import { embeddedNames, embeddedText } from "./files.js";
import { renderMarkdown } from "./markdown.js";
import { fitted } from "./output.js";

const LESSON_COMMAND = /^\$ (?:VLHGC_OPTIONS=(\S+) )?build\/lesson-(\w+)((?: [a-z]+)*)/;
/** This makes too many objects to log each. */
const LONG_LESSON = "choosing";

/** @param {string} hash @param {Child[]} children */
function anchor(hash, ...children) {
  return Object.assign(tag("a", ...children), { href: `#${hash}` });
}

/** @param {string} line @returns {Job | undefined} */
function jobOfCommand(line) {
  const [, options = "", name, words] = LESSON_COMMAND.exec(line) ?? [];
  if (!name) return undefined;
  if (name === "contest") return contestJob();
  return {
    program: "lessons",
    args: [name, ...words.split(" ").slice(1)],
    files: {},
    options: name === LONG_LESSON ? options : `${options} log_level=objects`,
  };
}

/** A place, as a reader would say it. @param {URLSearchParams} place */
function placeInWords(place) {
  const numbers = ["cycle", "region"].filter((name) => place.has(name));
  const counts = numbers.map((name) => `${name} ${place.get(name)}`);
  const words = [place.get("heap"), ...counts, place.get("panel")];
  return `Show ${words.filter(Boolean).join(", ") || "that run"}`;
}

export class Lesson {
  /** @param {string} file */
  constructor(file) {
    this.number = parseInt(file, 10);
    this.text = embeddedText(file);
    this.title = /^# (.*)/m.exec(this.text)?.[1] ?? file;
    this.commands = this.text.split("\n").filter(jobOfCommand);
  }

  static all() {
    const files = embeddedNames().filter((name) => /^\d.*\.md$/.test(name));
    return files.map((file) => new Lesson(file));
  }

  /** @param {number} run counts its commands from 1 */
  job(run) {
    return jobOfCommand(this.commands[run - 1] ?? "");
  }

  /** @param {string} text */
  codeOrPlace(text) {
    if (!text.startsWith("#")) return tag("code", text);
    const words = placeInWords(new URLSearchParams(text.slice(1)));
    const link = anchor(`lesson=${this.number}&${text.slice(1)}`, words);
    link.className = "place";
    return link;
  }

  /** The rest of the manual is not in the page, so links to it are left as words.
   * @param {string} words @param {string} target */
  linkOrWords(words, target) {
    if (/^\d/.test(target)) return anchor(`lesson=${parseInt(target, 10)}`, words);
    if (target.includes("playground.md")) return anchor("policy", words);
    return target.endsWith(".c") ? tag("code", words) : words;
  }

  /** @param {string} text */
  listingWithRuns(text) {
    const lines = text.split("\n").flatMap((line) => {
      const run = this.commands.indexOf(line) + 1;
      if (!run) return [`${line}\n`];
      const link = anchor(`lesson=${this.number}&run=${run}`, "Run");
      link.className = "runs";
      return [link, tag("b", line.slice(1)), "\n"];
    });
    const printed = text.split("\n").filter((line) => !this.commands.includes(line));
    return fitted(tag("pre", ...lines), printed);
  }

  /** Its text, and then the programs that it names. */
  article() {
    const article = renderMarkdown(this.text, {
      code: (text) => this.codeOrPlace(text),
      link: (words, target) => this.linkOrWords(words, target),
      listing: (_, text) => this.listingWithRuns(text),
    });
    for (const [, file] of this.text.matchAll(/examples\/lessons\/(\w+\.c)\)/g))
      article.append(tag("details", tag("summary", file), tag("pre", embeddedText(file))));
    return article;
  }
}
