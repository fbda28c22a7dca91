// The reader's programs, or her policies. Each sample keeps her changes to it, so that choosing
// another, or opening a link, loses nothing. They are in the browser's storage, one item each.

export class Shelf {
  /** @param {string} kind @param {Map<string, Draft>} samples
   * @param {() => void} onUnsaved is told when the browser does not store a change */
  constructor(kind, samples, onUnsaved) {
    this.prefix = `vlhgc-playground/${kind}/`;
    this.samples = samples;
    this.onUnsaved = onUnsaved;
    /** @type {Map<string, Draft>} */
    this.drafts = new Map(samples);
    this.name = [...samples.keys()][0];
    try {
      this.load();
    } catch {
      // Storage is switched off. That is said when there is something to lose.
    }
  }

  load() {
    const start = `${this.prefix}drafts/`;
    for (const key of Object.keys(localStorage).sort()) {
      const draft = key.startsWith(start) && JSON.parse(localStorage[key]);
      if (typeof draft?.text === "string") this.drafts.set(key.slice(start.length), draft);
    }
    const chosen = localStorage.getItem(`${this.prefix}chosen`) ?? "";
    if (this.drafts.has(chosen)) this.name = chosen;
  }

  /** @param {string} key @param {string | undefined} value none removes it */
  store(key, value) {
    try {
      if (value === undefined) localStorage.removeItem(this.prefix + key);
      else localStorage.setItem(this.prefix + key, value);
    } catch {
      this.onUnsaved();
    }
  }

  get draft() {
    return this.drafts.get(this.name) ?? { text: "" };
  }

  get isSample() {
    return this.samples.has(this.name);
  }

  get isChanged() {
    return JSON.stringify(this.draft) !== JSON.stringify(this.samples.get(this.name));
  }

  /** @param {string} name */
  choose(name) {
    this.name = name;
    this.store("chosen", name);
  }

  /** @param {Partial<Draft>} change */
  edit(change) {
    this.drafts.set(this.name, { ...this.draft, ...change });
    this.store(`drafts/${this.name}`, JSON.stringify(this.draft));
  }

  /** Puts a sample back as it was, or removes what is no sample. */
  discard() {
    const sample = this.samples.get(this.name);
    this.store(`drafts/${this.name}`, undefined);
    if (sample) this.drafts.set(this.name, sample);
    else {
      this.drafts.delete(this.name);
      this.choose([...this.samples.keys()][0]);
    }
  }

  /** Chooses what a link has brought, under a new name unless it is here. @param {Draft} draft */
  adopt(draft) {
    /** @param {Draft} other */
    const isSame = ({ text, language, options }) =>
      text === draft.text && language === draft.language && options === draft.options;
    const known = [...this.drafts].find(([, other]) => isSame(other));
    if (known) return this.choose(known[0]);
    let number = 1;
    while (this.drafts.has(`From link ${number}`)) number++;
    this.choose(`From link ${number}`);
    this.edit(draft);
  }
}
