// A few sentences on what an answer rests on. The scores are fetched only when they are unfolded.

import { post } from "./api.js";
import { element, fill, folded, spinner } from "./dom.js";
import { days, listed, percent } from "./format.js";
import { trouble } from "./outcome.js";
import { Table } from "./table.js";
import { say } from "./text.js";

export function why(turn) {
  const { tables } = turn.rows.view;
  const titles = listed(tables.map((table) => table.title));
  const sentences = [
    tables.length ? say("whyTables", titles) : say("whyNoTable"),
    ...tables.filter((table) => table.description).map((table) => `${table.title}: ${table.description}`),
    ...(turn.source === "asked" || turn.source === "picked" ? reading(turn) : []),
  ];
  return [sentences.map((sentence) => element("p", {}, sentence)), scores(turn.question)];
}

function reading({ source, wording: { periods, terms, confidence } }) {
  const sentences = periods.map((period) => say("whyPeriod", period.words, days(period)));
  if (terms.length) sentences.push(say("whyTerms", listed(terms.map((term) => `“${term}”`))));
  if (source === "asked" && confidence !== null && confidence < 1) {
    sentences.push(say("whyConfidence", percent(confidence)));
  }
  return sentences;
}

function scores(question) {
  const body = element("div");
  const node = folded(say("scores"), body);

  async function load() {
    fill(body, spinner(say("loading")));
    try {
      const found = await post("tables", { question });
      const fields = [
        { title: say("table"), kind: "text" },
        { title: say("score"), kind: "number", decimals: 3, unit: "" },
        { title: say("cluster"), kind: "code" },
      ];
      const rows = found.scores.map(({ table, score, cluster }) => [table, score, cluster]);
      fill(body, element("p.quiet", {}, say("scoresLead")), new Table(say("scores"), fields, rows).node);
    } catch (problem) {
      fill(body, trouble(problem, load));
    }
  }

  node.addEventListener("toggle", load, { once: true });
  return node;
}
