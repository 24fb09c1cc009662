// Line icons on a 24 by 24 grid.

const SVG = "http://www.w3.org/2000/svg";
const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";
const PATHS = {
  again: "M20 12a8 8 0 1 1-2.6-5.9M20 4v4.5h-4.5",
  board: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  bookmark: "M6 4h12v17l-6-4.5L6 21z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  continues: "M6 5v6a3 3 0 0 0 3 3h10M15 10l4 4-4 4",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  info: `${CIRCLE}M12 11v5.5M12 7.6v.1`,
  leave: "M10 4H5v16h5M15 8l4 4-4 4M9 12h10",
  menu: "M4 7h16M4 12h16M4 17h16",
  next: "M5 12h14M13 6l6 6-6 6",
  pin: "M8 3h8M9.5 3v6L6 14h12l-3.5-5V3M12 14v7",
  plus: "M12 5v14M5 12h14",
  table: "M4 5h16v14H4zM4 10h16M10 10v9",
  theme: `${CIRCLE}M12 3v18M12 8h8M12 12h9M12 16h8`,
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  warning: "M12 4L2.5 20h19zM12 10.5v4M12 17.3v.1",
};

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
