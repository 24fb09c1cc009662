// A box in which a turn's SQL can be read, corrected or supplied.

import { button, element } from "./dom.js";
import { say } from "./text.js";

export class Editor {
  #shown = null;

  constructor(turn) {
    this.turn = turn;
    const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && this.run();
    this.box = sqlBox({ onkeydown });
    const run = button(say("run"), () => this.run(), { kind: "primary" });
    const row = element("div.row", {}, run, element("span.quiet", {}, say("runHint")));
    this.node = element("div.panel", {}, this.box, row);
  }

  get isChanged() {
    return this.box.value.trim() !== (this.turn.sql ?? "").trim();
  }

  /** What the reader has typed stays until the turn's own query changes. */
  update() {
    if (this.turn.sql !== this.#shown) this.box.value = (this.#shown = this.turn.sql) ?? "";
  }

  async run() {
    const sql = this.box.value.trim();
    if (!sql) return this.box.focus();
    // An unsure answer's SQL is only a guess, so running it is the reader's own doing.
    if (this.isChanged || !this.turn.hasQuery) await this.turn.run(sql, "edited");
    else await this.turn.run(this.turn.sql, this.turn.source);
    this.node.closest(".card")?.querySelector(".body").scrollIntoView({ block: "nearest" });
  }
}

export function sqlBox(attributes = {}) {
  const plain = { spellcheck: "false", autocapitalize: "off", autocorrect: "off" };
  return element("textarea.sql", { "aria-label": say("sql"), rows: 5, ...plain, ...attributes });
}
