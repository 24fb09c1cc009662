// The reader's pinned questions.

import { get, post, remove } from "./api.js";
import { randomKey } from "./dom.js";

const MAX_EARLIER = 5;
let pins = [];

export async function loadPins() {
  return (pins = await get("pins"));
}

export function pinOf(question, earlier) {
  const wanted = JSON.stringify([...earlier.slice(-MAX_EARLIER), question]);
  return pins.find((pin) => JSON.stringify([...pin.earlier, pin.question]) === wanted);
}

/** Asking again would lose a query that the reader picked or wrote, so such a query goes along. */
export async function savePin(turn, chain) {
  const isOwn = [...chain, turn].some((part) => part.source !== "asked");
  await restorePin({
    id: randomKey(),
    question: turn.question,
    earlier: chain.slice(-MAX_EARLIER).map((earlier) => earlier.question),
    sql: isOwn ? turn.sql : null,
    day: turn.day,
  });
}

export async function restorePin(pin) {
  await post("pins", pin);
  await loadPins();
}

export async function unpin(pin) {
  await remove(`pins/${pin.id}`);
  await loadPins();
}
