// The team's remembered questions. Curators approve, edit and remove them, and see their history.

import { get, post, remove } from "./api.js";
import { button, element, factLine, fill, folded, pageHeader, switcher, toast } from "./dom.js";
import { sqlBox } from "./editor.js";
import { count, when } from "./format.js";
import { icon } from "./icons.js";
import { trouble } from "./outcome.js";
import { askInNewConversation } from "./page-conversation.js";
import { session } from "./session.js";
import { advice, language, say, sayOf } from "./text.js";

export async function rememberedPage(main, signal) {
  const body = element("div", { tabindex: -1 });
  let tab;

  async function load() {
    const entries = await get(`remembered?language=${language}`);
    const lists = {
      approved: entries.filter((entry) => entry.state === "approved"),
      proposed: entries.filter((entry) => entry.state === "proposed"),
      ...(session.curator && { history: await get("remembered/changes") }),
    };
    tab ??= session.curator && lists.proposed.length ? "proposed" : "approved";
    const list = element("div.cards");
    const show = (chosen) => {
      tab = chosen;
      const items = lists[tab].map((item) => (tab === "history" ? changeCard(item, act) : entryCard(item, act)));
      fill(list, items.length ? items : element("p.nothing", {}, say("nothingHere")));
    };
    const label = (name) => sayOf("tab", name) + (name === "history" ? "" : ` (${count(lists[name].length)})`);
    const labels = Object.fromEntries(Object.keys(lists).map((name) => [name, label(name)]));
    show(tab);
    fill(body, switcher(say("saved"), labels, tab, show), list);
  }

  /** Make a change, and offer to take it back. */
  async function act(request, onProblem = (problem) => toast(advice(problem))) {
    try {
      const change = await request;
      const undo = change.action !== "undo" && button(say("undo"), () => act(undoing(change)), { kind: "link" });
      toast(`${sayOf("did", change.action)}.`, undo);
      dispatchEvent(new Event("remembered"));
      await load();
      body.focus({ preventScroll: true });
    } catch (problem) {
      onProblem(problem);
    }
  }

  await load();
  const header = pageHeader(say("saved"), say("savedLead"));
  if (!signal.aborted) fill(main, element("div.page", {}, header, body));
}

const undoing = (change) => post(`remembered/changes/${change.id}/undo`);

function entryCard(entry, act) {
  const path = `remembered/${entry.id}`;
  const isProposal = entry.state === "proposed";
  const node = element("article.card.entry");
  const edit = () => fill(node, editForm(entry, act, show)).querySelector("input").focus();
  const removal = (text) => button(say(text), () => act(remove(path)), { symbol: "trash" });
  const curating = () => [
    isProposal && button(say("approve"), () => act(post(`${path}/approve`)), { kind: "primary", symbol: "check" }),
    button(say("edit"), edit, { symbol: "code" }),
    removal(isProposal ? "reject" : "remove"),
  ];

  function show() {
    const canAsk = !isProposal && !entry.continues;
    const actions = [
      canAsk && button(say("ask"), () => askInNewConversation(entry.question), { symbol: "next" }),
      session.curator ? curating() : isProposal && removal("withdraw"),
    ];
    return fill(
      node,
      element("h2", {}, entry.question),
      entry.continues && element("p.thread", {}, icon("continues"), say("continues", entry.continues)),
      element("p.explanation", {}, entry.explanation),
      folded(say("sql"), element("pre", {}, entry.sql)),
      byline(entry),
      element("footer.toolbar", {}, actions),
    );
  }

  return show();
}

function editForm(entry, act, onDiscard) {
  const question = element("input", { "aria-label": say("question"), value: entry.question, required: "" });
  const sql = fill(sqlBox({ required: "" }), entry.sql);
  const message = element("div");
  const onsubmit = (event) => {
    event.preventDefault();
    const request = post(`remembered/${entry.id}`, { question: question.value, sql: sql.value });
    act(request, (problem) => fill(message, trouble(problem)));
  };
  const buttons = element("div.row", {}, element("button.primary", {}, say("save")), button(say("discard"), onDiscard));
  return element("form.stack", { onsubmit }, question, sql, message, buttons);
}

function changeCard(change, act) {
  const earlier = change.earlier.map(({ question, sql }) => element("pre", {}, `${question}\n${sql}`));
  const undo = button(say("undo"), () => act(undoing(change)), { kind: "link" });
  return element(
    "article.card.entry",
    {},
    element("h2", {}, element("span.badge", {}, sayOf("did", change.action)), change.question),
    folded(say("sql"), element("pre", {}, change.sql)),
    earlier.length > 0 && folded(say("before"), earlier),
    byline(change, undo),
  );
}

function byline({ author, time }, ...more) {
  return factLine([author || say("someone"), time && when(time), ...more]);
}
