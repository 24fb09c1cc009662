// Start the page, and show whichever part of it the address names.

import { get } from "./api.js";
import { button, element, fill, spinner } from "./dom.js";
import { trouble } from "./outcome.js";
import { boardPage } from "./page-board.js";
import { conversationPage } from "./page-conversation.js";
import { dataPage } from "./page-data.js";
import { rememberedPage } from "./page-remembered.js";
import { loadPins } from "./pins.js";
import { session, signInForm, takeLinkedToken } from "./session.js";
import { sidebar } from "./sidebar.js";
import { language, say } from "./text.js";
import { applyTheme } from "./theme.js";

const PAGES = new Map([
  ["c", conversationPage],
  ["board", boardPage],
  ["data", dataPage],
  ["remembered", rememberedPage],
]);

const app = document.getElementById("app");
const main = element("main", { tabindex: -1 });
let visit = new AbortController();

async function navigate() {
  if (location.hash.startsWith("#token=")) return location.reload();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, name, id] = location.hash.split("/");
  fill(main, element("div.page", {}, spinner(say("loading"))));
  main.focus({ preventScroll: true });
  try {
    await (PAGES.get(name) ?? conversationPage)(main, signal, id);
  } catch (problem) {
    if (!signal.aborted) fill(main, element("div.page", {}, trouble(problem, navigate)));
  }
}

function askForToken(problem) {
  if (!app.querySelector(".sign-in")) fill(app, signInForm(problem));
}

async function start() {
  document.documentElement.lang = language;
  applyTheme();
  addEventListener("hashchange", () => (main.isConnected || location.hash.startsWith("#token=")) && navigate());
  const refusal = await takeLinkedToken();
  if (refusal) return askForToken(refusal);
  addEventListener("signedout", () => askForToken());
  try {
    Object.assign(session, await get("me"));
  } catch (problem) {
    if (problem.code !== "token") fill(app, element("div.page", {}, trouble(problem, () => location.reload())));
    return;
  }
  await loadPins().catch(() => {}); // the board, when it is opened, says what is wrong
  const skip = button(say("skip"), () => (document.getElementById("question") ?? main).focus(), { kind: "skip" });
  fill(app, skip, sidebar(), main);
  navigate();
}

start();
