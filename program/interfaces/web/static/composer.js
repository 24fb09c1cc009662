// The box in which a question is typed.

import { button, element, fill } from "./dom.js";
import { icon } from "./icons.js";
import { say } from "./text.js";

const MAX_QUESTION = 1000;

export class Composer {
  #isBusy = false;
  #asNew = false;

  /** `onAsk(question, asNew)` */
  constructor(onAsk) {
    const attributes = { id: "question", "aria-label": say("question"), maxlength: MAX_QUESTION };
    this.box = element("input", { ...attributes, autocomplete: "off", enterkeyhint: "send" });
    this.box.value = sessionStorage.draft ?? "";
    this.box.addEventListener("input", () => (sessionStorage.draft = this.box.value));
    this.send = element("button.primary", { id: "send" }, say("ask"));
    this.thread = element("p.thread");

    const onsubmit = (event) => {
      event.preventDefault();
      const question = this.box.value.trim();
      if (!question || this.#isBusy) return;
      const asNew = this.#asNew;
      this.#asNew = false;
      this.#write("");
      onAsk(question, asNew);
    };
    this.node = element("form.composer", { onsubmit }, this.thread, element("div", {}, this.box, this.send));
  }

  update(conversation) {
    const last = conversation.turns.at(-1);
    this.#isBusy = last?.status === "interrupted" && last.stage !== null;
    this.send.ariaDisabled = this.#isBusy;
    this.box.placeholder = say(!last ? "firstPrompt" : last.asksBack ? "answerPrompt" : "nextPrompt");

    // After a question that led nowhere, a follow-up would continue an older one: say which.
    const continued = conversation.historyOf().at(-1);
    const skipsOne = continued && continued !== last && !this.#isBusy && !this.#asNew;
    const startAfresh = () => {
      this.#asNew = true;
      fill(this.thread);
      this.box.focus();
    };
    fill(
      this.thread,
      skipsOne && [
        icon("continues"),
        element("span", {}, say("wouldContinue", continued.question)),
        button(say("doNotContinue"), startAfresh, { symbol: "close", labelUnseen: true }),
      ],
    );
  }

  /** Give back a question that was not answered, unless another is being typed. */
  offer(question) {
    if (!this.box.value) this.#write(question);
  }

  /** On a touch screen, the focus would bring up a keyboard over the page. */
  focus() {
    if (matchMedia("(hover: hover)").matches) this.box.focus({ preventScroll: true });
  }

  #write(text) {
    sessionStorage.draft = this.box.value = text;
  }
}
