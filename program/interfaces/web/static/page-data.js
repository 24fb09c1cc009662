// What the data holds, in the firm's words, with a search.

import { get } from "./api.js";
import { button, element, fill, pageHeader } from "./dom.js";
import { count, searchable } from "./format.js";
import { language, say } from "./text.js";

const AT_FIRST = { terms: 12, tables: 20, columns: 60, matches: 8 };

export async function dataPage(main, signal) {
  const [tables, terms] = await Promise.all([get(`schema?language=${language}`), get("glossary")]);
  if (signal.aborted) return;
  for (const part of [...terms, ...tables, ...tables.flatMap((table) => table.columns)]) {
    part.words = searchable([part.name, part.title, part.description, ...part.synonyms].join(" "));
  }

  const found = element("div");
  const search = element("input.search", { type: "search", "aria-label": say("search"), placeholder: say("search") });
  const draw = () => fill(found, matches(tables, terms, search.value));
  search.addEventListener("input", draw);
  draw();
  const header = pageHeader(say("data"), say("dataLead"));
  fill(main, element("div.page", {}, header, search, found));
}

function matches(tables, terms, text) {
  const words = searchable(text).split(" ").filter(Boolean);
  const holds = (part) => words.every((word) => part.words.includes(word));
  // "müşteri şehir" names a table and its column.
  const holdsWith = (table, column) =>
    words.some((word) => column.words.includes(word)) && holds({ words: `${table.words} ${column.words}` });

  const foundTerms = terms.filter(holds);
  const foundTables = tables
    .map((table) => ({ table, columns: table.columns.filter((column) => holdsWith(table, column)) }))
    .filter(({ table, columns }) => holds(table) || columns.length)
    .sort((one, other) => holds(other.table) - holds(one.table));
  if (!foundTerms.length && !foundTables.length) return element("p.nothing", {}, say("noMatch", text));

  const isOnly = foundTables.length === 1;
  const drawTable = ({ table, columns }) => tableEntry(table, holds(table) ? [] : columns, isOnly);
  return [
    section("terms", foundTerms, () => some("dl.terms", foundTerms, AT_FIRST.terms, definition)),
    section("tables", foundTables, () => some("div.tables", foundTables, AT_FIRST.tables, drawTable)),
  ];
}

function section(title, items, draw) {
  return items.length > 0 && element("section", {}, element("h2", {}, say(title)), draw());
}

/** The first `step` items, and a button for as many more. */
function some(tag, items, step, draw) {
  const list = element(tag);
  const more = element("div");
  const extend = () => {
    list.append(...items.slice(list.children.length, list.children.length + step).map(draw));
    const left = items.length - list.children.length;
    fill(more, left > 0 && button(say("showMore", count(left)), extend, { kind: "link" }));
  };
  extend();
  return [list, more];
}

/** With `matching` columns, only those are listed. */
function tableEntry(table, matching, isOnly) {
  const columns = matching.length ? matching : table.columns;
  const size = say(matching.length ? "matchCount" : "columnCount", count(columns.length));
  const summary = element("summary", {}, element("span", {}, names(table), about(table)), element("span.quiet", {}, size));
  const node = element("details", {}, summary);
  const step = matching.length ? AT_FIRST.matches : AT_FIRST.columns;
  const drawColumns = () => node.append(...some("dl.columns", columns, step, definition));
  node.open = matching.length > 0 || isOnly;
  if (node.open) drawColumns();
  else node.addEventListener("toggle", drawColumns, { once: true });
  return node;
}

function definition(part) {
  return element("div", {}, element("dt", {}, names(part)), element("dd", {}, about(part)));
}

function names({ name, title }) {
  return [element("strong", {}, title ?? name), title && element("code", {}, name)];
}

function about({ description, synonyms, title = "" }) {
  const others = synonyms.filter((synonym) => searchable(synonym) !== searchable(title));
  const lines = [description !== title && description, others.length > 0 && say("alsoCalled", others.join(", "))];
  return lines.filter(Boolean).map((line) => element("small", {}, line));
}
