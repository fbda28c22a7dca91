// Builds elements. Strings become text nodes, so nothing in a log is ever read as markup.

/**
 * @param {string} name a tag, with any classes after dots
 * @param {Child[]} children
 */
export function tag(name, ...children) {
  const [kind, ...classes] = name.split(".");
  const element = document.createElement(kind);
  if (classes.length) element.classList.add(...classes);
  return fill(element, ...children);
}

/** Replaces the children. @param {HTMLElement} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** @param {HTMLElement} element @param {Record<string, string | number>} properties */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties))
    element.style.setProperty(name, String(value));
  return element;
}

/** @param {string} name @param {() => void} action @param {Child[]} children */
export function button(name, action, ...children) {
  const element = tag(`button.${name}`, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {ParentNode} parent @param {string} selector */
export function part(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/** A copy of what a template holds. @param {string} selector */
export function copyOf(selector) {
  const template = /** @type {HTMLTemplateElement} */ (part(document, selector));
  return /** @type {HTMLElement} */ (document.importNode(template.content, true).children[0]);
}

/** Replaces the children, but leaves the focus on the same control, and a story where it was
 * scrolled to. A control is the same if it reads the same, or else has the same place.
 * @param {HTMLElement} element @param {() => Child[]} makeChildren */
export function keepingPlace(element, makeChildren) {
  const controls = () =>
    /** @type {HTMLElement[]} */ ([...element.querySelectorAll("button, summary")]);
  /** @param {HTMLElement} control */
  const reading = (control) => control.title + control.textContent;
  const place = controls().findIndex((control) => control === document.activeElement);
  const focused = place < 0 ? undefined : reading(controls()[place]);
  const scrolled = part(element, ".story")?.scrollTop ?? 0;
  fill(element, ...makeChildren());
  part(element, ".story")?.scrollTo(0, scrolled);
  if (focused === undefined) return;
  const fresh = controls();
  const same = [fresh[place], ...fresh].find((control) => control && reading(control) === focused);
  (same ?? fresh[place] ?? fresh.at(-1))?.focus({ preventScroll: true });
}

/** An entry of a legend. @param {string} colour a variable of style.css @param {string} text */
export function colourKey(colour, text) {
  return tag("span.key", styled(tag("i.swatch"), { background: `var(--${colour})` }), text);
}

/** @param {string} sign @param {string} text */
export function signKey(sign, text) {
  return tag("span.key", tag("b.sign", sign), text);
}

/** Nothing, if there is one page. @param {string} subject @param {number} page
 * @param {number} count @param {(page: number) => void} turnTo */
export function pager(subject, page, count, turnTo) {
  /** @param {number} step @param {string} sign @param {string} title */
  const turner = (step, sign, title) =>
    Object.assign(
      button("turn", () => turnTo((page + step + count) % count), sign),
      { title },
    );
  const back = turner(-1, "‹", `Earlier ${subject}`);
  const on = turner(1, "›", `More ${subject}`);
  return count > 1 && tag("span.pager", back, `${page + 1} of ${count}`, on);
}

/** Makes links of the regions in a list such as "regions 3, 4 and 9 more".
 * @param {string} text @param {number[]} regions @param {Picker} pick @returns {Child[]} */
export function withRegionLinks(text, regions, pick) {
  const start = text.search(/regions? \d/);
  if (start < 0) return [text];
  const pieces = text.slice(start).split(/\b(\d+)\b(?! more)/);
  const linked = pieces.map((piece, i) =>
    i % 2 && regions.includes(Number(piece))
      ? button("link", () => pick({ region: Number(piece) }), piece)
      : piece,
  );
  return [text.slice(0, start), ...linked];
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = tag("thead", tag("tr", ...headings.map((heading) => tag("th", heading))));
  const lines = rows.map((row) => tag("tr", ...row.map((cell) => tag("td", cell))));
  return tag("table", head, tag("tbody", ...lines));
}

/** @param {string} colour a variable of style.css @param {number} share @param {string} label */
export function meter(colour, share, label) {
  const width = `${100 * Math.min(share || 0, 1)}%`;
  const bar = styled(tag("i"), { width, background: `var(--${colour})` });
  return tag("span.meter", tag("span.track", bar), tag("span", label));
}

/** Clears a canvas and fits it to its box, in sharp pixels.
 * @param {HTMLElement} element */
export function startDrawing(element) {
  const canvas = /** @type {HTMLCanvasElement} */ (element);
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas);
  /** @type {Record<string, string>} */
  const colours = {};
  return {
    pen,
    width,
    height,
    em: parseFloat(style.fontSize),
    /** @param {string} name */
    colour: (name) => (colours[name] ??= style.getPropertyValue(`--${name}`)),
    /** @param {number} pixels */
    font: (pixels, weight = 400) => `${weight} ${pixels}px ${style.fontFamily}`,
  };
}

/** @typedef {ReturnType<typeof startDrawing>} Drawing */
