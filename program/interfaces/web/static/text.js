// The page's language, and its sentences in that language.

import { ERRORS } from "./error-texts.js";
import { TEXTS } from "./texts.js";

const preferred = localStorage.language ?? navigator.language;
export const language = preferred.startsWith("tr") ? "tr" : "en";
const position = language === "tr" ? 0 : 1;

export function switchLanguage() {
  localStorage.language = language === "tr" ? "en" : "tr";
  location.reload();
}

/** Each {} in the sentence takes the next of `parts`. */
export function say(key, ...parts) {
  return TEXTS[key][position].replaceAll("{}", () => parts.shift());
}

/** What went wrong and what to do next. The server's English is never shown in place of this. */
export function advice({ code, message, turkish }) {
  if (turkish) return language === "tr" ? turkish : message;
  const fallback = code?.startsWith?.("model_") ? ERRORS.model_failed : ERRORS.error;
  return (ERRORS[code] ?? fallback)[position];
}

/** The sentence of a family, as `sayOf("stage", "run")` gives that of `stageRun`. */
export function sayOf(family, member) {
  return say(family + member[0].toUpperCase() + member.slice(1));
}
