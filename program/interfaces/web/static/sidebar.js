// The pages, the reader's conversations, and their settings. On a phone it is a drawer.

import { get, storedToken } from "./api.js";
import { Conversation } from "./conversation.js";
import { button, element, fill, toast } from "./dom.js";
import { icon } from "./icons.js";
import { session, signOut } from "./session.js";
import { advice, say, switchLanguage } from "./text.js";
import { switchTheme } from "./theme.js";

export function sidebar() {
  const list = element("ul.conversations");
  const proposals = element("span.badge");
  const link = (href, symbol, text, ...more) => element("a", { href }, icon(symbol), say(text), more);
  const brand = () => element("span.brand", {}, element("img", { src: "icon.svg", alt: "" }), "sorgu");
  const pages = [
    link("#/", "plus", "newConversation"),
    link("#/board", "board", "pins"),
    link("#/data", "table", "data"),
    link("#/remembered", "bookmark", "saved", proposals),
  ];
  const settings = [
    element("span.user", {}, session.name),
    button(say("otherLanguage"), switchLanguage),
    button(say("theme"), switchTheme, { symbol: "theme", labelUnseen: true }),
    storedToken() && button(say("signOut"), signOut, { symbol: "leave", labelUnseen: true }),
  ];
  // As a popover, the drawer closes on Escape and on a tap outside it. On a desktop it always shows.
  const node = element(
    "nav.sidebar",
    { popover: "", "aria-label": say("menu") },
    element("header", {}, brand(), button(say("close"), () => node.hidePopover(), { symbol: "close", labelUnseen: true })),
    element("div.pages", {}, pages),
    element("h2", {}, say("conversations")),
    list,
    element("footer", {}, settings),
  );
  node.addEventListener("click", (event) => event.target.closest("a") && node.togglePopover(false));
  const open = button(say("menu"), () => node.showPopover(), { symbol: "menu", labelUnseen: true });
  const start = element("a", { href: "#/", "aria-label": say("newConversation") }, icon("plus"));

  function markCurrent() {
    for (const anchor of node.querySelectorAll("a")) {
      anchor.ariaCurrent = anchor.hash === (location.hash || "#/") ? "page" : null;
    }
  }

  // Both are asides: where they cannot be loaded, the page itself says what is wrong.
  async function listConversations() {
    const conversations = await get("conversations").catch(() => null);
    if (conversations?.length === 0) fill(list, element("li.quiet", {}, say("noConversations")));
    else if (conversations) fill(list, conversations.map(conversationItem));
    markCurrent();
  }

  async function countProposals() {
    const waiting = session.curator && (await get("remembered?state=proposed").catch(() => null));
    fill(proposals, waiting?.length > 0 && String(waiting.length));
  }

  addEventListener("hashchange", markCurrent);
  addEventListener("conversations", listConversations);
  addEventListener("remembered", countProposals);
  listConversations();
  countProposals();
  return [element("header.topbar", {}, open, brand(), start), node];
}

function conversationItem({ id, title }) {
  async function remove() {
    if (!confirm(say("confirmDelete", title))) return;
    try {
      await Conversation.delete(id);
      if (location.hash === `#/c/${id}`) location.replace("#/");
    } catch (problem) {
      toast(advice(problem));
    }
  }
  const removal = button(say("deleteConversation", title), remove, { symbol: "trash", labelUnseen: true });
  return element("li", {}, element("a", { href: `#/c/${id}`, title }, title), removal);
}
