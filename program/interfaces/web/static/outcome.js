// The body of a card: progress, an answer, choices, or why there is none.

import { button, choiceItem, element, factLine, folded, note, spinner } from "./dom.js";
import { count, listed, when } from "./format.js";
import { result } from "./result.js";
import { session } from "./session.js";
import { advice, language, say, sayOf } from "./text.js";

const DOUBTFUL = 0.5;
const QUERY_FAULTS = ["query", "refused", "unknown_function"];

/** Returns `nodes`, and the `table` among them if there is one. `askAgain` repeats the question. */
export function outcome(turn, askAgain) {
  if (turn.rows && !turn.stage) return answer(turn);
  return { nodes: withoutRows(turn, askAgain) };
}

function withoutRows(turn, askAgain) {
  if (turn.stage) return progress(turn);
  if (turn.hasQuery) return turn.problem ? trouble(turn.problem, () => turn.restore()) : progress(turn);
  const repeat = turn.source === "asked" ? askAgain : () => turn.run(turn.sql, turn.source);
  switch (turn.status) {
    case "unsure":
      return choices(turn);
    case "declined":
      return declined(turn.wording);
    case "failed":
      return failed(turn.wording.reason, repeat);
    case "error":
      return trouble(turn.problem ?? { code: turn.error }, repeat);
    default:
      return element("p.quiet", {}, say(turn.status), " ", button(say("askAgain"), repeat, { kind: "link" }));
  }
}

function progress(turn) {
  const stage = element("span", { role: "status" }, turn.stage ? sayOf("stage", turn.stage) : say("loading"));
  const cancel = turn.stage && button(say("cancel"), () => turn.cancel(), { kind: "link" });
  return spinner(stage, cancel);
}

function answer(turn) {
  const { rows, truncated, view } = turn.rows;
  const shown = view.empty ? { node: note("info", say("empty")) } : result(turn.rows);
  const nodes = [
    element("p.explanation", {}, view.explanation),
    cautions(turn),
    truncated && note("info", say("truncated", count(rows.length), count(session.download_rows))),
    shown.node,
    view.masked.length > 0 && note("info", say("masked", listed(view.masked))),
    factLine(facts(turn, shown.table)),
  ];
  return { nodes, table: shown.table };
}

function cautions({ source, wording, sql }) {
  if (source === "picked") return remarks(wording.choices.find((choice) => choice.sql === sql));
  if (source !== "asked") return [];
  const isDoubtful = wording.confidence !== null && wording.confidence < DOUBTFUL;
  return [isDoubtful && note("warning", say("doubtful")), remarks(wording)];
}

function remarks({ findings, changes }) {
  return [
    findings.map((finding) => note("warning", finding[language])),
    changes.map((change) => note("info", change[language])),
  ];
}

function facts(turn, table) {
  const { rows, view } = turn.rows;
  const isRemembered = turn.source === "asked" && turn.wording.reason.code.startsWith("remembered");
  const source = isRemembered ? "remembered" : turn.source;
  return [
    table && (rows.length === 1 ? say("oneRow") : say("rows", count(rows.length))),
    say(turn.ranAgain ? "ranAgain" : "ranAt", when(view.ran_at)),
    source !== "asked" && sayOf("source", source),
    source === "picked" && button(say("otherChoices"), () => turn.unpick(), { kind: "link" }),
  ];
}

/** As sentences, with no figure: a figure would be taken for the answer. */
function choices(turn) {
  const { choices: readings, reason, unknown_words: unknown } = turn.wording;
  if (turn.asksBack) return element("p.asked-back", {}, reason[language]);
  if (!readings.length) return declined(turn.wording);
  const items = readings.map(({ sql, explanation }) => choiceItem(explanation[language], () => turn.run(sql, "picked")));
  return [
    element("p.asked-back", {}, say(readings.length > 1 ? "whichOne" : "thisOne")),
    unknownWords(unknown),
    element("ul.choices", {}, items),
    element("p.quiet", {}, say("noneOfThem")),
  ];
}

function unknownWords(words) {
  const quoted = words.map((word) => `“${word}”`);
  return words.length > 0 && element("p.quiet", {}, say("unknownWords", listed(quoted)));
}

function declined({ reason, unknown_words: unknown }) {
  return note(
    "info",
    element("p", {}, reason[language] || say("declined")),
    unknownWords(unknown),
    element("p", {}, say("declinedNext"), " ", element("a", { href: "#/data" }, say("browseLink"))),
  );
}

function failed(reason, repeat) {
  return note(
    "warning",
    element("p", {}, say("failed")),
    reason.code ? element("p", {}, reason[language]) : technical(reason.en),
    button(say("askAgain"), repeat, { kind: "link" }),
  );
}

export function trouble(problem, retry) {
  const isQueryFault = QUERY_FAULTS.includes(problem.code);
  return note(
    "error",
    element("p", {}, advice(problem)),
    isQueryFault ? technical(problem.message) : retry && button(say("retry"), retry, { kind: "link" }),
  );
}

/** An engine's own words, which are English, for whoever writes SQL. */
function technical(text) {
  return text && folded(say("technical"), element("pre", { lang: "en" }, text));
}
