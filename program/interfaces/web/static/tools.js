// What can be done with an answer: download, pin, remember, ask why, and edit its SQL.

import { post } from "./api.js";
import { button, element, fill, note } from "./dom.js";
import { download } from "./download.js";
import { Editor } from "./editor.js";
import { trouble } from "./outcome.js";
import { pinOf, savePin, unpin } from "./pins.js";
import { session } from "./session.js";
import { say } from "./text.js";
import { why } from "./why.js";

export class Tools {
  #open = null; // "why" or "sql"
  #remembered = null; // the change that remembering made, and its SQL

  /** `chain()` gives the turns that this one continues. */
  constructor(turn, chain) {
    Object.assign(this, { turn, chain });
    this.editor = new Editor(turn);
    this.bar = element("div.toolbar");
    this.message = element("div", { "aria-live": "polite" });
    this.why = element("div.panel");
    this.node = element("footer", {}, this.bar, this.message, this.why, this.editor.node);
  }

  update(table) {
    this.table = table;
    this.editor.update();
    if (!this.turn.rows && this.#open === "why") this.#open = null;
    fill(this.message);
    fill(this.why, this.turn.rows && why(this.turn));
    this.#drawBar();
  }

  #drawBar() {
    const { turn, bar } = this;
    const focused = [...bar.children].indexOf(document.activeElement);
    const hasRows = turn.rows && turn.status === "answered";
    const tools = [
      hasRows && ["xlsx", "csv"].map((format) => this.#tool(format, "download", () => this.#download(format))),
      turn.rows && [this.#pinTool(), this.#rememberTool(), this.#toggle("why", "why", "info")],
      this.#toggle("sql", turn.sql && turn.status !== "unsure" ? "sql" : "writeSql", "code"),
    ];
    fill(bar, !turn.stage && tools);
    bar.children[focused]?.focus();
    this.why.hidden = this.#open !== "why";
    this.editor.node.hidden = this.#open !== "sql";
  }

  #tool(text, symbol, action) {
    const guarded = async () => {
      fill(this.message);
      try {
        await action();
      } catch (problem) {
        fill(this.message, trouble(problem));
      }
      this.#drawBar();
    };
    return button(say(text), guarded, { symbol });
  }

  #toggle(panel, text, symbol) {
    const node = this.#tool(text, symbol, () => {
      this.#open = this.#open === panel ? null : panel;
      const shown = panel === "why" ? this.why : this.editor.node;
      requestAnimationFrame(() => shown.scrollIntoView({ block: "nearest" }));
    });
    node.ariaExpanded = this.#open === panel;
    node.classList.add("toggle");
    return node;
  }

  async #download(format) {
    const caution = await download(this.turn, format, this.table?.order);
    fill(this.message, caution && note("info", caution));
  }

  #pinTool() {
    const earlier = this.chain().map((turn) => turn.question);
    const pin = pinOf(this.turn.question, earlier);
    const action = () => (pin ? unpin(pin) : savePin(this.turn, this.chain()));
    const node = this.#tool(pin ? "pinned" : "pin", "pin", action);
    node.classList.toggle("on", Boolean(pin));
    return node;
  }

  #rememberTool() {
    if (this.#remembered?.sql !== this.turn.sql) {
      return this.#tool(session.curator ? "remember" : "propose", "check", () => this.#remember());
    }
    const node = this.#tool(session.curator ? "remembered" : "proposed", "check", async () => {
      await post(`remembered/changes/${this.#remembered.change}/undo`);
      this.#remembered = null;
      dispatchEvent(new Event("remembered"));
    });
    node.classList.add("on");
    return node;
  }

  /** What is shown is saved: a correction that has not run yet runs first. */
  async #remember() {
    const { turn } = this;
    if (this.#open === "sql" && this.editor.isChanged) await this.editor.run();
    if (!turn.rows) return;
    const { question, sql } = turn;
    const history = this.chain().map((earlier) => earlier.asHistory());
    const change = await post("remembered", { question, sql, history, today: turn.day });
    this.#remembered = { change: change.id, sql };
    dispatchEvent(new Event("remembered"));
  }
}
