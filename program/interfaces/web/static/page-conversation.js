// The main page: a welcome with examples, and then a conversation.

import { get } from "./api.js";
import { Card } from "./card.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { choiceItem, element, fill } from "./dom.js";
import { language, say } from "./text.js";
import { Tools } from "./tools.js";

let waiting = null; // a question that another page has handed over

export function askInNewConversation(question) {
  waiting = question;
  location.hash = "#/";
}

/** `signal` aborts when the reader leaves the page. */
export async function conversationPage(main, signal, id) {
  const conversation = id ? await Conversation.open(id) : new Conversation();
  if (!signal.aborted) new ConversationPage(main, signal, conversation);
}

class ConversationPage {
  constructor(main, signal, conversation) {
    Object.assign(this, { signal, conversation, cards: element("div.cards") });
    this.composer = new Composer((question, asNew) => this.#ask({ question }, asNew));
    this.node = element("div.page.conversation");
    fill(main, this.node);
    addEventListener("keydown", (event) => event.key === "Escape" && this.#cancel(), { signal });

    if (conversation.turns.length) this.#reopen();
    else this.#welcome();
    this.composer.update(conversation);
    this.composer.focus();
    if (waiting) this.#ask({ question: waiting });
    waiting = null;
  }

  async #welcome() {
    const lead = element("p.quiet", {}, say("welcomeLead"));
    const examples = element("section.examples");
    const welcome = element("header.welcome", {}, element("h1", {}, say("welcome")), lead);
    fill(this.node, welcome, this.composer.node, examples);
    this.node.classList.add("starting");

    // A page without examples still works, and asking will name whatever is wrong.
    const found = await get(`examples?language=${language}`).catch(() => []);
    const items = found.map((example) => choiceItem(example.question, () => this.#ask(example)));
    const list = items.length > 0 && [element("h2", {}, say("examples")), element("ul", {}, items)];
    fill(examples, list, element("a", { href: "#/data" }, say("browseLink")));
  }

  /** The newest answers first, and the others once the reader nears them. */
  #reopen() {
    fill(this.node, this.cards, this.composer.node);
    const turns = new Map(this.conversation.turns.map((turn) => [this.#show(turn), turn]));
    const restore = (entries) => {
      for (const entry of entries) if (entry.isIntersecting) turns.get(entry.target).restore();
    };
    this.cards.lastChild.scrollIntoView();
    const observer = new IntersectionObserver(restore, { rootMargin: "200px" });
    for (const card of turns.keys()) observer.observe(card);
    this.signal.addEventListener("abort", () => observer.disconnect());
  }

  async #ask({ question, sql }, asNew = false) {
    const { conversation, composer } = this;
    if (!conversation.turns.length) this.#begin();
    const turn = conversation.add(question);
    const done = sql ? turn.run(sql, "saved") : turn.ask(asNew ? [] : conversation.historyOf(turn));
    this.#show(turn).scrollIntoView();
    composer.update(conversation);
    await done;
    if (turn.status === "cancelled" || turn.error === "token") composer.offer(question);
  }

  #begin() {
    // The box stays in the document, and so keeps the focus.
    this.composer.node.previousSibling.replaceWith(this.cards);
    this.composer.node.nextSibling.remove();
    this.node.classList.remove("starting");
    this.composer.focus();
    history.pushState(null, "", `#/c/${this.conversation.id}`);
  }

  #show(turn) {
    const { conversation, signal } = this;
    const chain = () => conversation.chainOf(turn);
    const parts = {
      earlier: () => chain().map((other) => other.question),
      ask: (asNew) => turn.ask(asNew ? [] : conversation.historyOf(turn)),
      tools: new Tools(turn, chain),
    };
    turn.addEventListener("change", () => this.composer.update(conversation), { signal });
    const { node } = new Card(turn, parts, signal);
    return this.cards.appendChild(element("div.slot", {}, node));
  }

  #cancel() {
    for (const turn of this.conversation.turns) if (!turn.hasQuery) turn.cancel();
  }
}
