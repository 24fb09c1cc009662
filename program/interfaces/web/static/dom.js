// Elements are built from nodes and never from markup, so any text stays text.

import { icon } from "./icons.js";

const TOAST_MILLISECONDS = 6000;
let toastTimer;

/** `tag` may carry classes, as in "p.note". Children that are false, null or "" are left out. */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** A button that ignores further presses until `action` has finished. It keeps the focus. */
export function button(label, action, { kind = "plain", symbol, labelUnseen = false } = {}) {
  const node = element(
    `button.${kind}`,
    { type: "button", title: labelUnseen && label },
    symbol && icon(symbol),
    element(labelUnseen ? "span.unseen" : "span", {}, label),
  );
  node.addEventListener("click", async (event) => {
    // The second half of a double click may land on whatever button has replaced the first.
    if (node.ariaBusy === "true" || event.detail > 1) return;
    node.ariaBusy = "true";
    try {
      await action(node);
    } finally {
      node.ariaBusy = null;
    }
  });
  return node;
}

/** A list item that is one wide button. */
export function choiceItem(label, action) {
  const choice = button(label, action, { kind: "choice" });
  choice.append(icon("next"));
  return element("li", {}, choice);
}

/** Buttons of which one is pressed. `options` maps each value to its label. */
export function switcher(label, options, chosen, onChoose) {
  const buttons = Object.entries(options).map(([value, text]) => {
    const choose = () => {
      for (const other of buttons) other.ariaPressed = other === node;
      onChoose(value);
    };
    const attributes = { type: "button", "aria-pressed": String(value === chosen), onclick: choose };
    const node = element("button", attributes, text);
    return node;
  });
  return element("div.switcher", { role: "group", "aria-label": label }, buttons);
}

/** `tone` is "info", "warning" or "error". */
export function note(tone, ...children) {
  const symbol = icon(tone === "info" ? "info" : "warning");
  const role = tone === "error" && "alert";
  return element(`div.note.${tone}`, { role }, symbol, element("div", {}, children));
}

export function spinner(...children) {
  return element("p.progress", {}, element("span.spinner"), children);
}

/** Short facts in a row. Those that are false or empty are left out. */
export function factLine(facts) {
  return element("p.facts", {}, facts.filter(Boolean).map((fact) => element("span", {}, fact)));
}

export function pageHeader(title, lead, action) {
  const texts = element("div", {}, element("h1", {}, title), element("p.quiet", {}, lead));
  return element("header", {}, texts, action);
}

export function folded(summary, ...children) {
  return element("details", {}, element("summary", {}, summary), children);
}

export function toast(text, action) {
  const node = fill(document.getElementById("toast"), element("div", {}, text, action));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(node), TOAST_MILLISECONDS);
}

/** Says `text` to a screen reader, without moving the focus. */
export function announce(text) {
  fill(document.getElementById("spoken"), text);
}

/** Not crypto.randomUUID, which plain HTTP lacks. */
export function randomKey(bytes = 9) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}
