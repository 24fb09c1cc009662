// The conversation, the schema browser and the choice of language.

import { ask, call } from "./api.js";
import { Card } from "./card.js";
import { element } from "./dom.js";
import { language, say, switchLanguage } from "./text.js";

const LISTED = 100;
const TURNS = 3;

const byId = (id) => document.getElementById(id);
let cards = [];
let tables = [];
let asking = null;

function draw() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-text]")) node.textContent = say(node.dataset.text);
  byId("question").placeholder = say(cards.length ? "followUp" : "question");
  byId("filter").placeholder = say("filter");
  byId("welcome").hidden = cards.length > 0;
  byId("restart").hidden = cards.length === 0;
  byId("send").hidden = Boolean(asking);
  byId("cancel").hidden = !asking;
}

function drawSchema() {
  const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ı", "i");
  const wanted = fold(byId("filter").value);
  const fits = (part) => fold(`${part.name} ${part.description}`).includes(wanted);
  const found = tables.filter((table) => fits(table) || table.columns.some(fits));
  const soft = (text) => element("span", { class: "soft" }, ` ${text}`);
  const column = (c) => element("li", {}, c.name, soft(`${c.type.toLowerCase()} ${c.description}`));
  const entry = (table) =>
    element(
      "details",
      { open: !fits(table) },
      element("summary", {}, table.name, soft(table.description)),
      element("ul", {}, table.columns.map(column)),
    );
  const rest = found.length > LISTED ? [soft(say("moreTables", found.length - LISTED))] : [];
  byId("schema").replaceChildren(...found.slice(0, LISTED).map(entry), ...rest);
}

async function loadSchema() {
  try {
    tables = await (await call("schema")).json();
    byId("unlock").hidden = true;
    drawSchema();
  } catch (error) {
    byId("unlock").hidden = error.kind !== 401;
    byId("schema").replaceChildren(element("p", { class: "failure" }, `${say(error.kind)} ${error.message}`));
  }
}

byId("ask").onsubmit = async (event) => {
  event.preventDefault();
  const question = byId("question").value.trim();
  if (asking || !question) return;
  const earlier = cards.filter((card) => card.ran).slice(-TURNS);
  const history = earlier.map((card) => ({ question: card.question, sql: card.answer.sql }));
  const card = new Card(question);
  const { signal } = (asking = new AbortController());
  cards.push(card);
  byId("answers").append(card.node);
  byId("question").value = "";
  card.update();
  draw();
  card.node.scrollIntoView();
  const onStage = (stage) => card.update({ stages: [...card.stages.filter((s) => s !== "waiting"), stage] });
  try {
    card.update({ answer: await ask({ question, history }, signal, onStage) });
  } catch (error) {
    card.update({ error: signal.aborted ? { kind: "cancelled", message: "" } : error });
    if (cards.includes(card)) byId("question").value ||= question;
  }
  asking = null;
  draw();
  card.node.scrollIntoView();
  byId("question").focus({ preventScroll: true });
};

byId("cancel").onclick = () => asking?.abort();
document.onkeydown = (event) => {
  if (event.key === "Escape") asking?.abort();
};
byId("filter").oninput = drawSchema;

byId("restart").onclick = () => {
  asking?.abort();
  cards = [];
  byId("answers").replaceChildren();
  draw();
  byId("question").focus();
};

byId("language").onclick = () => {
  switchLanguage();
  for (const card of cards) card.update();
  draw();
  loadSchema();
};

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = byId("token").value.trim();
  loadSchema();
};

draw();
loadSchema();
