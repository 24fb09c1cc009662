// A table that sorts. A long one draws only the rows in view.

import { element, fill } from "./dom.js";
import { formatter, isMeasure, locale } from "./format.js";

const WHOLE_UP_TO = 200; // rows
const ROW_HEIGHT = 37; // pixels, as in answer.css
const DRAWN_ROWS = 44;
const ROWS_ABOVE = 16;
const MEASURED_ROWS = 300;
const TEXT_WIDTH = "clamp(12rem, 25vw, 24rem)"; // the most that text takes in a wide, long table
const PADDING = 1; // characters, as letters are wider than digits

const collator = new Intl.Collator(locale, { numeric: true });

export class Table {
  /** The rows' positions as they are shown; null until the reader sorts. */
  order = null;

  constructor(label, fields, rows) {
    Object.assign(this, { fields, rows, formats: fields.map(formatter), body: element("tbody") });
    this.isLong = rows.length > WHOLE_UP_TO;
    this.headers = fields.map((field, column) => this.#header(field, column));
    const head = element("thead", {}, element("tr", {}, this.headers));
    this.table = element("table", { "aria-rowcount": rows.length + 1 }, head, this.body);
    // Focusable, so that it scrolls by keyboard.
    this.node = element("div.grid", { tabindex: 0, role: "region", "aria-label": label }, this.table);
    if (this.isLong) {
      this.#fixWidths();
      this.node.addEventListener("scroll", () => this.#draw(), { passive: true });
    }
    this.#draw();
  }

  #header(field, column) {
    const sort = element("button", { type: "button", onclick: () => this.#sort(column) }, field.title);
    return element(`th.${alignment(field)}`, { scope: "col" }, sort);
  }

  /** Each press goes on to the next of: one direction, the other, the query's own order. */
  #sort(column) {
    const field = this.fields[column];
    const steps = isMeasure(field) ? ["descending", "ascending"] : ["ascending", "descending"];
    const direction = steps[steps.indexOf(this.headers[column].ariaSort) + 1] ?? null;
    this.headers.forEach((header, other) => (header.ariaSort = other === column ? direction : null));
    let cells = this.rows.map((row) => row[column]);
    if (field.labels) cells = cells.map((cell) => (cell === null ? null : this.formats[column](cell)));
    this.order = direction && sorted(cells, field, direction);
    this.node.scrollTop = 0;
    this.first = null;
    this.#draw();
  }

  #draw() {
    const total = this.rows.length;
    const top = Math.floor(this.node.scrollTop / ROW_HEIGHT) - ROWS_ABOVE;
    const first = this.isLong ? Math.max(0, top - (top % 8)) : 0;
    if (first === this.first) return;
    this.first = first;
    const end = this.isLong ? Math.min(total, first + DRAWN_ROWS) : total;
    const lines = [];
    for (let place = first; place < end; place++) lines.push(this.#row(place));
    fill(this.body, spacer(first), lines, spacer(total - end));
  }

  #row(place) {
    const cells = this.rows[this.order?.[place] ?? place].map((cell, column) => {
      const text = this.formats[column](cell);
      const blank = cell === null ? ".blank" : "";
      return element(`td.${alignment(this.fields[column])}${blank}`, { title: this.isLong && text }, text);
    });
    return element("tr", { "aria-rowindex": place + 2 }, cells);
  }

  /** Otherwise the columns would shift as rows come and go. Only text is ever cut. */
  #fixWidths() {
    const sample = this.rows.slice(0, MEASURED_ROWS);
    const widths = this.fields.map((field, column) => {
      const cells = [...sample.map((row) => row[column]), ...extremes(this.rows, column, field)];
      const texts = [`${field.title} ↕`, ...cells.map(this.formats[column])];
      const width = `${Math.max(...texts.map((text) => text.length)) + PADDING}ch`;
      return field.kind === "text" ? `min(${width}, ${TEXT_WIDTH})` : width;
    });
    this.headers.forEach((header, column) => (header.style.width = widths[column]));
    this.table.classList.add("long");
  }
}

function alignment(field) {
  if (isMeasure(field)) return "measure";
  return field.kind === "text" ? "text" : "label";
}

function spacer(rows) {
  if (!rows) return null;
  const node = element("tr", { "aria-hidden": "true" });
  node.style.height = `${rows * ROW_HEIGHT}px`;
  return node;
}

function extremes(rows, column, field) {
  if (!isMeasure(field) && field.kind !== "code") return [];
  const cells = rows.map((row) => row[column]);
  return [cells.reduce((a, b) => (+b < +a ? b : a)), cells.reduce((a, b) => (+b > +a ? b : a))];
}

/** Blank cells come last in both directions. */
function sorted(cells, field, direction) {
  const sign = direction === "ascending" ? 1 : -1;
  const byText = (a, b) => collator.compare(a, b);
  // Numbers that are too long for JavaScript to tell apart are still told apart as text.
  const compare = isMeasure(field) ? (a, b) => a - b || byText(a, b) : byText;
  return [...cells.keys()].sort((one, other) => {
    const [a, b] = [cells[one], cells[other]];
    return a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b);
  });
}
