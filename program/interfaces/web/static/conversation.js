// A list of turns, each saved to the server as it changes.

import * as api from "./api.js";
import { randomKey, toast } from "./dom.js";
import { say } from "./text.js";
import { Turn } from "./turn.js";

const HISTORY_TURNS = 3;
const opened = new Map(); // so that a question goes on while the reader looks at another page

export class Conversation {
  turns = [];
  #saving = Promise.resolve();

  constructor(id = randomKey()) {
    this.id = id;
  }

  static async open(id) {
    if (!opened.has(id)) {
      const conversation = new Conversation(id);
      for (const saved of await api.get(`conversations/${id}`)) conversation.#keep(new Turn(saved));
    }
    return opened.get(id);
  }

  static async delete(id) {
    const conversation = opened.get(id);
    opened.delete(id);
    conversation?.turns.forEach((turn) => turn.cancel());
    if (conversation) await conversation.#saving;
    await api.remove(`conversations/${id}`);
    dispatchEvent(new Event("conversations"));
  }

  add(question) {
    const id = Math.max(Date.now(), (this.turns.at(-1)?.id ?? 0) + 1);
    return this.#keep(new Turn({ id, question }));
  }

  /** The turns that `turn`, or the next question, may follow up. */
  historyOf(turn) {
    const before = this.turns.filter((other) => !turn || other.id < turn.id);
    return before.filter((other) => other.leadsOn).slice(-HISTORY_TURNS);
  }

  /** The turns that `turn` really continues, the first one first. */
  chainOf(turn) {
    const last = this.turns.find((other) => other.id === turn.continues);
    return last ? [...this.chainOf(last), last] : [];
  }

  #keep(turn) {
    opened.set(this.id, this);
    this.turns.push(turn);
    // One after another, or an earlier state could overwrite a later one.
    turn.addEventListener("save", () => (this.#saving = this.#saving.then(() => this.#save(turn))));
    return turn;
  }

  async #save(turn) {
    if (!opened.has(this.id)) return;
    try {
      await api.call("POST", `conversations/${this.id}`, { body: turn, keepalive: true });
      dispatchEvent(new Event("conversations"));
    } catch (problem) {
      if (!["token", "offline"].includes(problem.code) || turn.hasQuery) toast(say("notSaved"));
    }
  }
}
