// Save a turn's rows as a file: the very rows that are shown, or else a notice that it ran again.

import { call, overNetwork } from "./api.js";
import { element } from "./dom.js";
import { count, searchable } from "./format.js";
import { language, say } from "./text.js";

const MAX_ORDERED_ROWS = 12_000; // more positions would not fit in a request
const NAME_LENGTH = 60;
const KEEP_MILLISECONDS = 60_000;

/** Returns what the reader should know about the file, if anything. */
export async function download(turn, format, order) {
  const body = { sql: turn.sql, result: turn.result, format, language, readable: true };
  if (order?.length <= MAX_ORDERED_ROWS) body.order = order;
  const response = await call("POST", "export", { body });
  const isPartial = response.headers.get("Content-Disposition").includes("-partial");
  const name = searchable(turn.question).slice(0, NAME_LENGTH).replaceAll(" ", "-") || "sorgu";
  const href = URL.createObjectURL(await overNetwork(response.blob()));
  element("a", { href, download: `${name}${isPartial ? "-partial" : ""}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);

  if (response.headers.get("Sorgu-Source") === "held") return "";
  const rows = count(Number(response.headers.get("Sorgu-Rows")));
  return say(isPartial ? "downloadedPart" : "downloadedAfresh", rows);
}
