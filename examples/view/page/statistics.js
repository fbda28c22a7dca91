// Every statistic of a cycle, explained by docs/statistics.md, which the page carries.
import { part, tag } from "./dom.js";
import { figure } from "./words.js";

/** @import { Panel } from "./panels.js" */

/** The manual's sections by key. Each has a heading "## Title: `key`" and tables of fields. */
const MANUAL = new Map(
  (part(document, "[data-file='statistics.md']").textContent ?? "")
    .split(/^## /m)
    .flatMap((text) => {
      const heading = /^(.*): `(\w+)`/.exec(text);
      const rows = [...text.matchAll(/^\| (`.*?`) \| (.*) \|\r?$/gm)];
      const meanings = new Map(
        rows.flatMap(([, names, meaning]) =>
          names.split(", ").map((name) => [name.slice(1, -1), meaning.replaceAll("`", "")]),
        ),
      );
      return heading ? [[heading[2], { title: heading[1], meanings }]] : [];
    }),
);

/** Which sections the reader has unfolded. */
const unfolded = new Set();

/** @param {object} fields @param {Map<string, string> | undefined} meanings
 * @returns {HTMLElement[]} */
function fieldRows(fields, meanings, prefix = "") {
  return Object.entries(fields ?? {}).flatMap(([name, value]) => {
    if (typeof value === "object") return fieldRows(value, meanings, `${name}.`);
    const number = value > 2 ** 63 ? "no limit" : figure(value);
    const meaning = [meanings?.get(prefix.slice(0, -1)), meanings?.get(name)].filter(Boolean);
    return [
      tag(
        "div.field",
        tag("code", prefix + name),
        tag("b", typeof value === "number" ? number : String(value)),
        tag("span.note", meaning.join(" ")),
      ),
    ];
  });
}

/** Its rows are made only when it is open. @param {string} key @param {object} fields */
function fieldSection(key, fields, subject = "") {
  const { title, meanings } = MANUAL.get(key) ?? {};
  const summary = tag("summary", `${title}${subject}`);
  const section = /** @type {HTMLDetailsElement} */ (tag("details", summary));
  const update = () => {
    if (section.open && section.children.length === 1)
      section.append(...fieldRows(fields, meanings));
    unfolded[section.open ? "add" : "delete"](key + subject);
  };
  section.open = unfolded.has(key + subject);
  section.addEventListener("toggle", update);
  update();
  return section;
}

/** @type {Panel} */
export function statisticsPanel(log, { cycle }) {
  if (cycle.kind === "unfinished")
    return [tag("p.note", "The log has no statistics of this pause.")];
  return [
    fieldSection("copy_forward", cycle.copy_forward),
    fieldSection("remembered_set", cycle.remembered_set),
    fieldSection("global", cycle.global),
    fieldSection("mark", cycle.mark),
    ...cycle.groups.map((group) =>
      fieldSection("groups", group, `: ${log.groupName(group.group)}`),
    ),
  ];
}
