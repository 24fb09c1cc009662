// One question with its progress, then its answer and what can be done with it.

import { call, download } from "./api.js";
import { chart } from "./chart.js";
import { element, grid } from "./dom.js";
import { language, reason, say } from "./text.js";

const PAGE = 100;
const DOUBTFUL = 0.5;
const NUMBERS = ["integer", "number", "decimal"];

export class Card {
  stages = ["waiting"];
  shown = PAGE;

  constructor(question) {
    this.question = question;
    // One live region for the card's life, or screen readers would miss its changes.
    this.notices = element("div", { role: "status" });
    this.body = element("div");
    this.node = element("article", {}, element("h2", {}, question), this.notices, this.body);
  }

  get ran() {
    return ["answered", "empty"].includes(this.answer?.status);
  }

  // Change some state and draw again, keeping what was open and what had the focus.
  update(changes = {}) {
    Object.assign(this, changes);
    const open = [...this.body.querySelectorAll("details[open]")].map((each) => each.dataset.part);
    const focus = this.body.contains(document.activeElement) && document.activeElement.dataset.part;
    this.notices.replaceChildren(...this.#notices().filter(Boolean));
    this.body.replaceChildren(...(this.answer ? this.#parts() : []).flat().filter(Boolean));
    for (const part of open) this.body.querySelector(`[data-part=${part}]`)?.setAttribute("open", "");
    if (focus) this.body.querySelector(`[data-part=${focus}]`)?.focus();
  }

  #notices() {
    const { answer, error, ran } = this;
    const note = (kind, ...texts) => element("p", { class: kind }, texts.join(" "));
    if (!answer && !error) {
      return [element("ol", { class: "stages" }, this.stages.map((each) => element("li", {}, say(each))))];
    }
    return [
      error && note(error.kind === "cancelled" ? "soft" : "failure", say(error.kind ?? "offline"), reason(error.message)),
      answer && !ran && note("failure", say(answer.status), reason(answer.reason)),
      answer?.status === "empty" && note("warning", say("empty")),
      answer?.truncated && note("warning", say("truncated", answer.rows.length.toLocaleString(language))),
      ran && (answer.confidence ?? 1) < DOUBTFUL && note("warning", say("doubtful")),
    ];
  }

  #parts() {
    const { answer, ran } = this;
    const soft = (...texts) => element("p", { class: "soft" }, texts.filter(Boolean).join(" · "));
    const sure = ran && answer.confidence?.toLocaleString(language, { style: "percent" });
    const understood = answer.english && say("understood", answer.english);
    return [
      this.edited ? soft(say("edited")) : soft(understood, answer.follows_up && say("continued")),
      answer.status === "answered" && this.#result(),
      soft(
        ran && say("rows", answer.rows.length.toLocaleString(language)),
        sure && say("confidence", sure),
        ran && !this.edited && say("used", answer.why.tables.join(", ")),
        answer.status === "answered" && reason(answer.reason),
        !this.edited && say("model", answer.model),
      ),
      ran && this.#actions(),
      answer.sql && this.#editor(),
      details("why", why(answer.why)),
    ];
  }

  #result() {
    const { columns, types, rows } = this.answer;
    const shown = rows.slice(0, this.shown).map((row) => row.map(cell));
    const table = grid(say("result"), columns, shown, types.map((type) => NUMBERS.includes(type)));
    const single = rows.length === 1 && columns.length === 1 && NUMBERS.includes(types[0]);
    table.classList.toggle("single", single);
    return [
      this.answer.chart && chart(this.answer, Math.min(this.body.clientWidth, 640)),
      table,
      rows.length > this.shown && this.#button("more", () => (this.shown *= 4)),
    ];
  }

  #actions() {
    const { question, answer } = this;
    const toggle = async () => {
      await call(this.remembered ? "forget" : "remember", { question, sql: answer.sql });
      this.remembered = !this.remembered;
    };
    return element(
      "div",
      { class: "actions" },
      ["csv", "xlsx"].map((format) => this.#button(format, () => download(answer.sql, format))),
      // A follow-up means nothing without the questions before it.
      !answer.follows_up && this.#button("remember", toggle, this.remembered && "remembered"),
    );
  }

  #editor() {
    const typed = (event) => (this.draft = event.target.value);
    const options = { "aria-label": "SQL", spellcheck: "false", "data-part": "editor", oninput: typed };
    const field = element("textarea", options, this.draft ?? this.answer.sql);
    const rerun = async () => {
      const sql = field.value;
      const result = await (await call("run", { sql })).json();
      const status = result.rows.length ? "answered" : "empty";
      this.answer = { ...this.answer, ...result, sql, status, confidence: null, reason: "" };
      Object.assign(this, { edited: true, remembered: false, shown: PAGE });
    };
    return details("sql", field, this.#button("rerun", rerun));
  }

  #button(part, action, label) {
    const onclick = async () => {
      try {
        await action();
        this.update({ error: null });
      } catch (error) {
        this.update({ error });
      }
    };
    return element("button", { type: "button", "data-part": part, onclick }, say(label || part));
  }
}

function cell(value) {
  if (value === null) return element("span", { class: "soft" }, "–");
  // Whole numbers are left alone: they may be years or codes.
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  return value.toLocaleString(language, { maximumSignificantDigits: 12 });
}

function details(part, ...children) {
  return element("details", { "data-part": part }, element("summary", {}, say(part)), ...children);
}

function why({ tables, context, scores, joins, values }) {
  const role = (name) => (tables.includes(name) ? say("needed") : context.includes(name) && say("context"));
  const section = (title, header, rows) =>
    rows.length > 0 && grid(say(title), header.map((key) => say(key)), rows);
  const scored = scores.map((s) => [s.table, s.score.toFixed(2), s.cluster + 1, role(s.table)]);
  const matched = values.map((v) => [v.words, v.value, `${v.table}.${v.column}`, v.score.toFixed(2)]);
  return [
    section("why", ["table", "score", "cluster", "role"], scored),
    section("joins", ["joins"], joins.map((join) => [join])),
    section("values", ["words", "value", "column", "score"], matched),
  ];
}
