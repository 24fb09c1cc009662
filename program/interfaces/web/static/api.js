// Calls to the server. A failure is a Problem, whose `code` has a sentence in error-texts.js.

import { randomKey } from "./dom.js";

export class Problem extends Error {
  constructor({ code, error = "", turkish }) {
    super(error);
    Object.assign(this, { code, turkish });
  }
}

export const storedToken = () => sessionStorage.token ?? localStorage.token;

// Under a shared token, this secret keeps one browser's conversations from another's.
localStorage.browser ??= randomKey(24);

export async function call(method, path, { body, token, ...options } = {}) {
  const headers = { "Content-Type": "application/json", "Sorgu-Browser": localStorage.browser };
  const bearer = token ?? storedToken();
  if (bearer) headers.Authorization = `Bearer ${bearer}`;
  const request = { method, body: JSON.stringify(body), headers, ...options };
  const response = await overNetwork(fetch(`api/${path}`, request));
  if (response.ok) return response;
  if (response.status === 401 && !token) dispatchEvent(new Event("signedout"));
  // A reply that is not ours comes from a proxy which cannot reach the server.
  throw new Problem(await response.json().catch(() => ({ code: "offline" })));
}

export const get = (path) => json(call("GET", path));
export const post = (path, body = {}, signal) => json(call("POST", path, { body, signal }));
export const remove = (path) => json(call("DELETE", path));

export async function ask(body, signal, onStage) {
  const response = await call("POST", "ask/stream", { body, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { done, value } = await overNetwork(reader.read());
    if (done) throw new Problem({ code: "offline" });
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new Problem(event);
      if (event.answer) return event.answer;
      onStage(event.stage);
    }
  }
}

export function overNetwork(promise) {
  return promise.catch((error) => {
    throw new Problem({ code: error.name === "AbortError" ? "cancelled" : "offline" });
  });
}

async function json(pending) {
  const response = await pending;
  return response.status === 204 ? null : overNetwork(response.json());
}
