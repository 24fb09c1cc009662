// The pinned questions, each answered afresh.

import { Card } from "./card.js";
import { button, element, fill, folded, pageHeader, toast } from "./dom.js";
import { download } from "./download.js";
import { loadPins, restorePin, unpin } from "./pins.js";
import { advice, say } from "./text.js";
import { Turn } from "./turn.js";

const AT_ONCE = 2; // so that a large board leaves room for colleagues

export async function boardPage(main, signal) {
  const pins = await loadPins();
  if (signal.aborted) return;
  const tiles = pins.map((pin) => tile(pin, signal));
  const refresh = pins.length > 0 && button(say("refresh"), reload, { kind: "outlined", symbol: "again" });
  const header = pageHeader(say("pins"), say("pinsLead"), refresh);
  const board = element("div.board", {}, tiles.map(({ node }) => node));
  const nothing = element("p.nothing", {}, say("noPins"));
  fill(main, element("div.page.wide", {}, header, pins.length ? board : nothing));

  const answerWaiting = async () => {
    while (tiles.length && !signal.aborted) await tiles.shift().answer();
  };
  Array.from({ length: AT_ONCE }, answerWaiting);
}

const reload = () => dispatchEvent(new Event("hashchange"));

function tile(pin, signal) {
  const turns = [...pin.earlier, pin.question].map((question, id) => new Turn({ id, question }));
  const turn = turns.at(-1);
  signal.addEventListener("abort", () => turns.forEach((part) => part.cancel()));

  /** The earlier questions are asked again too, since their dates have moved as well. */
  async function answer() {
    if (pin.sql_today) return turn.run(pin.sql_today, "saved");
    const history = [];
    for (const earlier of turns.slice(0, -1)) {
      await earlier.ask(history);
      if (!earlier.leadsOn) return turn.failLike(earlier);
      history.push(earlier);
    }
    if (!signal.aborted) await turn.ask(history);
  }

  const parts = { earlier: () => pin.earlier, ask: answer, tools: tools(pin, turn), canAskAsNew: false };
  turn.stage = "waiting";
  return { node: new Card(turn, parts, signal).node, answer };
}

function tools(pin, turn) {
  const node = element("footer.toolbar");
  const tool = (text, symbol, action) =>
    button(say(text), () => action().catch((problem) => toast(advice(problem))), { symbol });

  async function remove() {
    await unpin(pin);
    reload();
    toast(say("unpinned"), button(say("undo"), () => restorePin(pin).then(reload), { kind: "link" }));
  }

  function update(table) {
    // Beside a chart, the table is folded away, so that more of the board is in view.
    table?.node.previousSibling?.after(folded(say("table"), table.node));
    const save = async () => {
      const caution = await download(turn, "xlsx", table?.order);
      if (caution) toast(caution);
    };
    fill(node, table && tool("xlsx", "download", save), tool("unpin", "close", remove));
  }

  return { node, update };
}
