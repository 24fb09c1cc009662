// Numbers, money, percentages and dates in the reader's own format, one format to a column.

import { language, say } from "./text.js";

const english = navigator.language.startsWith("en") ? navigator.language : "en-GB";
export const locale = language === "tr" ? "tr-TR" : english;

const MEASURES = ["number", "percent", "fraction"];
const NUMERAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const MOMENT = /^(\d{4}-\d\d)(-\d\d)?(?:[T ](\d\d:\d\d(?::\d\d)?))?/;
const DAY = language === "tr" ? { day: "2-digit", month: "2-digit" } : { day: "numeric", month: "short" };
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const DATE_STYLES = {
  period: { month: "long", year: "numeric" },
  date: { ...DAY, year: "numeric" },
  datetime: { ...DAY, year: "numeric", ...CLOCK },
};
const MILLISECONDS_A_DAY = 86_400_000;

export const isMeasure = (field) => MEASURES.includes(field.kind);
export const count = (number) => number.toLocaleString(locale);
export const percent = (share) => share.toLocaleString(locale, { style: "percent" });
export const listed = (items) => new Intl.ListFormat(locale).format(items);

/** A function from a cell of `field` to its text. A cell that does not fit is shown as it is. */
export function formatter(field) {
  const format = formatOf(field);
  return (cell) => (cell === null ? "–" : (format(cell) ?? String(cell)));
}

function formatOf(field) {
  if (field.labels) return (cell) => (Object.hasOwn(field.labels, cell) ? field.labels[cell] : null);
  if (isMeasure(field)) return numberFormat(field);
  if (field.kind in DATE_STYLES) return dateFormat(DATE_STYLES[field.kind]);
  if (field.kind === "boolean") return (cell) => say(cell ? "yes" : "no");
  if (field.kind === "month") {
    const name = dateFormat({ month: "long" });
    return (cell) => name(`2000-${String(cell).padStart(2, "0")}`);
  }
  return (cell) => (typeof cell === "number" && field.kind === "text" ? exactly(cell) : null);
}

const exactly = (number) => number.toLocaleString(locale, { maximumFractionDigits: 12, useGrouping: false });

function numberFormat({ kind, decimals, currency, unit }) {
  const options = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  if (kind === "fraction") options.style = "percent";
  if (kind === "percent") Object.assign(options, { style: "unit", unit: "percent" });
  if (currency) Object.assign(options, { style: "currency", currency, currencyDisplay: "narrowSymbol" });
  const format = new Intl.NumberFormat(locale, options);
  // Given as text, a decimal or a long whole number keeps all of its digits.
  return (cell) => (NUMERAL.test(cell) ? format.format(cell) + (unit && ` ${unit}`) : null);
}

/** At the hour that the database gave, whatever the browser's time zone. */
function dateFormat(style) {
  const format = new Intl.DateTimeFormat(locale, { ...style, timeZone: "UTC" });
  return (cell) => {
    const [, month, day = "-01", time = "00:00"] = MOMENT.exec(cell) ?? [];
    const moment = new Date(`${month}${day}T${time}Z`);
    return isNaN(moment) ? null : format.format(moment);
  };
}

/** Something that happened here: its time alone if that was today. */
export function when(timestamp) {
  const moment = new Date(timestamp);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString(locale, isToday ? CLOCK : DATE_STYLES.datetime);
}

/** A period, whose `end` is the first day after it. */
export function days({ start, end }) {
  const format = new Intl.DateTimeFormat(locale, { dateStyle: "long", timeZone: "UTC" });
  const first = start && new Date(start);
  const last = end && new Date(new Date(end) - MILLISECONDS_A_DAY);
  if (first && last) return format.formatRange(first, last);
  return first ? say("from", format.format(first)) : say("until", format.format(last));
}

/** Without case, accents or marks, so that "kredi limiti" finds KREDİ_LİMİTİ. */
export function searchable(text) {
  const plain = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ı", "i");
  return plain.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
}
