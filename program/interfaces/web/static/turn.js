// One question and whatever became of it. It draws nothing, and tells its listeners of changes.

import * as api from "./api.js";
import { language } from "./text.js";

const SAVED_FIELDS = ["id", "question", "status", "sql", "source", "wording", "continues", "result", "error"];

export class Turn extends EventTarget {
  status = "interrupted"; // what a reload finds if it comes before the answer
  sql = null;
  source = "asked";
  wording = null;
  continues = null;
  result = "";
  error = "";

  // Not saved:
  stage = null; // while it is being worked on
  rows = null;
  problem = null;
  ranAgain = false;
  #work = null;

  constructor(saved) {
    super();
    Object.assign(this, saved);
  }

  get hasQuery() {
    return this.status === "answered" || this.status === "empty";
  }

  /** Whether the model put a question of its own, which the next turn answers. */
  get asksBack() {
    return this.status === "unsure" && !this.wording.choices.length && !this.wording.reason.code;
  }

  /** Whether a follow-up can build on it. */
  get leadsOn() {
    return this.hasQuery || this.asksBack;
  }

  /** The day as of which its query is right, as 2026-03-11. */
  get day() {
    return this.wording?.today ?? new Date(this.id).toLocaleDateString("sv");
  }

  toJSON() {
    return Object.fromEntries(SAVED_FIELDS.map((name) => [name, this[name]]));
  }

  asHistory() {
    const { question, sql, status } = this;
    return this.asksBack ? { question, status, reason: this.wording.reason[language] } : { question, sql };
  }

  /** `earlier` are the turns that it may follow up. */
  ask(earlier = []) {
    Object.assign(this, { status: "interrupted", sql: null, source: "asked", wording: null, continues: null });
    const history = earlier.map((turn) => turn.asHistory());
    const body = { question: this.question, history, language, scores: false };
    return this.#attempt("waiting", async (signal) => {
      const reply = await api.ask(body, signal, (stage) => this.#reach(stage));
      const last = earlier.at(-1);
      const continues = last && (reply.follows_up || last.asksBack) ? last.id : null;
      Object.assign(this, { status: reply.status, sql: reply.sql, wording: reply.wording, continues });
      if (reply.view) this.#show(reply);
    });
  }

  /** `source` says where the query came from: "picked", "edited" or "saved". */
  run(sql, source) {
    Object.assign(this, { status: "interrupted", sql, source });
    return this.#attempt("run", async (signal) => {
      this.#show(await api.post("run", { sql, language }, signal));
    });
  }

  /** Fetch the rows of a saved turn: the same ones while the server holds them, else fresh ones. */
  async restore() {
    if (!this.hasQuery || this.rows || this.stage) return;
    const { sql, result } = this;
    this.problem = null;
    this.#work = new AbortController();
    this.#reach("run");
    try {
      const rows = await api.post("run", { sql, language, result }, this.#work.signal);
      this.#show(rows);
      this.ranAgain = this.result !== result;
    } catch (problem) {
      this.problem = problem; // the saved answer stands, so that it can be tried again
    }
    this.#settle();
  }

  /** A follow-up cannot be asked when the question before it has led nowhere. */
  failLike(earlier) {
    const { error, problem } = earlier;
    Object.assign(this, { status: "error", source: "asked", error: error || "earlier_failed", problem });
    this.#settle();
  }

  unpick() {
    Object.assign(this, { status: "unsure", source: "asked", rows: null, problem: null, result: "" });
    this.#settle();
  }

  cancel() {
    this.#work?.abort();
  }

  async #attempt(stage, work) {
    this.cancel();
    const controller = (this.#work = new AbortController());
    Object.assign(this, { rows: null, problem: null, result: "", error: "", ranAgain: false });
    this.#reach(stage);
    this.dispatchEvent(new Event("save"));
    try {
      await work(controller.signal);
    } catch (problem) {
      if (controller !== this.#work) return; // a newer attempt has taken over
      const error = problem instanceof api.Problem ? problem.code : "error";
      Object.assign(this, { status: error === "cancelled" ? error : "error", error, problem });
    }
    this.#settle();
  }

  #show(rows) {
    Object.assign(this, { rows, result: rows.view.result, status: rows.view.empty ? "empty" : "answered" });
  }

  #reach(stage) {
    this.stage = stage;
    this.dispatchEvent(new Event("change"));
  }

  #settle() {
    this.#reach(null);
    this.dispatchEvent(new Event("save"));
  }
}
