// Rows as large figures, or as a table under a chart.

import { chart } from "./chart.js";
import { element } from "./dom.js";
import { formatter } from "./format.js";
import { Table } from "./table.js";
import { say } from "./text.js";

export function result({ rows, view: { fields, charts } }) {
  if (charts[0]?.kind === "figure") return { node: figures(fields, rows[0]) };
  const table = new Table(say("result"), fields, rows);
  const drawn = charts.length > 0 && chart(charts, charts[0].title);
  return { node: element("div.result", {}, drawn, table.node), table };
}

function figures(fields, cells) {
  const items = fields.map((field, column) => {
    const value = element(`dd.${field.kind}`, {}, formatter(field)(cells[column]));
    return element("div", {}, element("dt", {}, field.title), value);
  });
  return element("dl.figures", {}, items);
}
