// Draw the chart that the server chose from the result's shape.

import { shape } from "./dom.js";
import { language, say } from "./text.js";

const BAR = 26;
const HEIGHT = 220;
const LETTER = 7.5;

export function chart({ chart: { kind, x, y }, columns, rows }, width) {
  const points = rows
    .filter((row) => row[y] !== null && Number.isFinite(+row[y]))
    .map((row) => ({ label: String(row[x] ?? "–"), x: row[x], y: +row[y] }));
  const [height, shapes] = kind === "bar" ? bars(points, width) : plot(points, width, kind, columns[x]);
  const label = say("chart", `${columns[y]} / ${columns[x]}`);
  const box = { class: "chart", role: "img", "aria-label": label, viewBox: `0 0 ${width} ${height}`, width };
  return points.length > 1 && shape("svg", box, text(0, 12, "start", columns[y]), shapes);
}

function bars(points, width) {
  const letters = Math.min(Math.max(...points.map((p) => p.label.length)), Math.floor(width / 3 / LETTER));
  const left = letters * LETTER + 10;
  const across = scale([0, ...points.map((p) => p.y)], left, width - 80);
  const shapes = points.flatMap((point, at) => {
    const top = 22 + at * BAR;
    const [start, end] = [across(Math.min(0, point.y)), across(Math.max(0, point.y))];
    const label = point.label.length > letters ? `${point.label.slice(0, letters - 1)}…` : point.label;
    return [
      text(left - 8, top + 14, "end", label),
      shape("rect", { x: start, y: top, width: end - start, height: BAR - 7, rx: 2 }, tip(point)),
      text(end + 6, top + 14, "start", short(point.y)),
    ];
  });
  return [22 + points.length * BAR, shapes];
}

function plot(all, width, kind, title) {
  const place = (value) => (Number.isFinite(+value) ? +value : Date.parse(value));
  const points = all
    .map((point) => ({ ...point, x: place(point.x ?? NaN) }))
    .filter((point) => Number.isFinite(point.x))
    .sort((one, other) => one.x - other.x);
  const heights = [0, ...points.map((p) => p.y)];
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const across = scale(points.map((p) => p.x), 70, width - 10);
  const up = scale(heights, HEIGHT - 25, 28);
  const shapes = [low, (low + high) / 2, high].flatMap((tick) => [
    shape("line", { x1: 64, x2: width, y1: up(tick), y2: up(tick) }),
    text(58, up(tick) + 4, "end", short(tick)),
  ]);
  if (kind === "line") {
    shapes.push(shape("polyline", { points: points.map((p) => `${across(p.x)},${up(p.y)}`).join(" ") }));
  }
  shapes.push(
    ...points.map((p) => shape("circle", { cx: across(p.x), cy: up(p.y), r: 3 }, tip(p))),
    text(64, HEIGHT - 4, "start", points[0]?.label.slice(0, 10)),
    text(32 + width / 2, HEIGHT - 4, "middle", title),
    text(width, HEIGHT - 4, "end", points.at(-1)?.label.slice(0, 10)),
  );
  return [HEIGHT, shapes];
}

function scale(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

function short(value) {
  return value.toLocaleString(language, { notation: Math.abs(value) < 1e5 ? "standard" : "compact" });
}

function tip(point) {
  return shape("title", {}, `${point.label}: ${point.y}`);
}

function text(x, y, anchor, content) {
  return shape("text", { x, y, "text-anchor": anchor }, content);
}
