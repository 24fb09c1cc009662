// Elements are built from nodes and never from markup, so any text stays text.

export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

export function grid(label, header, rows, numeric = []) {
  const cells = (tag, row) =>
    row.map((cell, at) => element(tag, { class: numeric[at] ? "number" : false }, cell));
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, cells("th", header))),
    element("tbody", {}, rows.map((row) => element("tr", {}, cells("td", row)))),
  );
  // Focusable, so that it scrolls by keyboard.
  return element("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, table);
}
