// Who the reader is, and the form that asks for a token.

import { Problem, call, storedToken } from "./api.js";
import { button, element, fill, note } from "./dom.js";
import { advice, say, switchLanguage } from "./text.js";

const TOKEN = /^[!-~]+$/; // what a header can hold

/** The reply of /api/me. */
export const session = {};

/** Takes the token of a link that ends in #token=…, and returns the Problem if it is refused. */
export async function takeLinkedToken() {
  const [, written] = location.hash.match(/^#token=(.*)/) ?? [];
  if (written === undefined) return null;
  history.replaceState(null, "", location.pathname);
  // A token may hold a % of its own, so at first only what a browser escapes is restored.
  const restored = (escapes) => written.replace(escapes, decodeURIComponent);
  return keep(restored(/%(22|3C|3E|60)/g), sessionStorage)
    .catch(() => keep(restored(/%[2-7][0-9a-f]/gi), sessionStorage))
    .catch((problem) => problem);
}

export function signOut() {
  sessionStorage.clear();
  localStorage.removeItem("token");
  location.assign(location.pathname);
}

export function signInForm(problem) {
  if (storedToken()) problem ??= new Problem({ code: "token" });
  const message = element("div", {}, problem && note("error", advice(problem)));
  const token = element("input", { id: "token", type: "password", autocomplete: "current-password", required: "" });
  const stays = element("input", { type: "checkbox" });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await keep(token.value.trim(), stays.checked ? localStorage : sessionStorage);
      location.reload(); // nothing of an earlier user's stays on the page
    } catch (refusal) {
      fill(message, note("error", advice(refusal)));
      token.select();
    }
  }

  requestAnimationFrame(() => token.focus());
  return element(
    "form.sign-in",
    { onsubmit },
    element("h1.brand", {}, element("img", { src: "icon.svg", alt: "" }), "sorgu"),
    element("p.quiet", {}, say("signInLead")),
    message,
    element("label", { for: "token" }, say("token")),
    token,
    element("label.row", {}, stays, say("staySignedIn")),
    element("button.primary", {}, say("signIn")),
    button(say("otherLanguage"), switchLanguage),
  );
}

async function keep(token, storage) {
  if (!TOKEN.test(token)) throw new Problem({ code: "token_letters" });
  await call("GET", "me", { token });
  sessionStorage.removeItem("token");
  localStorage.removeItem("token");
  storage.token = token;
}
