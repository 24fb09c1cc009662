// A turn on the screen: its question, its outcome, and the tools under it.

import { announce, button, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { outcome } from "./outcome.js";
import { say } from "./text.js";

export class Card {
  /**
   * `earlier()` gives the questions that the turn continues. `ask(asNew)` asks it again.
   * `tools` has a `node`, and an `update(table)` that is called after each change.
   */
  constructor(turn, { earlier, ask, tools, canAskAsNew = true }, signal) {
    Object.assign(this, { turn, earlier, ask, tools, canAskAsNew });
    this.thread = element("p.thread");
    this.body = element("div.body", { tabindex: -1 });
    const heading = element("header", {}, element("h2", {}, turn.question), this.thread);
    this.node = element("article.card", {}, heading, this.body, tools.node);
    turn.addEventListener("change", () => this.#draw(true), { signal });
    this.#draw(false);
  }

  #draw(isNews) {
    const { turn, body } = this;
    const hadFocus = this.node.contains(document.activeElement);
    const last = this.earlier().at(-1);
    const asNew = this.canAskAsNew && button(say("askAsNew"), () => this.ask(true), { kind: "link" });
    fill(this.thread, last && [icon("continues"), element("span", {}, say("continues", last), asNew && [" · ", asNew])]);
    const { nodes, table } = outcome(turn, () => this.ask(false));
    fill(body, nodes);
    this.tools.update(table);
    this.node.dataset.status = turn.stage ? "working" : turn.status;
    // Only a focus whose button has just gone is moved.
    if (hadFocus && !this.node.contains(document.activeElement)) body.focus({ preventScroll: true });
    if (isNews && !turn.stage) announce(body.querySelector("p, .note")?.textContent);
  }
}
