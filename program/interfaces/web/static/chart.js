// Show the server's figures with plotly, in the page's colours. The script is loaded on first use.

import { element, fill, note, switcher } from "./dom.js";
import { say, sayOf } from "./text.js";

let loading;

function plotly() {
  loading ??= new Promise((resolve, reject) => {
    const onload = () => resolve(window.Plotly);
    const onerror = () => {
      loading = null;
      reject(new Error("plotly did not load"));
    };
    document.head.append(element("script", { src: "vendor/plotly.min.js", onload, onerror }));
  });
  return loading;
}

export function chart(charts, title) {
  const plot = element("div.plot", { role: "img", "aria-label": say("chart", title) });
  let shown = charts[0];
  let width;

  async function draw() {
    const { data, layout, config } = structuredClone(shown.figure);
    plot.style.height = `${layout.height}px`;
    width = plot.clientWidth;
    if (!width) return;
    try {
      const library = await plotly();
      await library.newPlot(plot, data, { ...layout, ...theme(plot), width }, config);
    } catch {
      fill(plot, note("warning", say("chartFailed")));
    }
  }

  function choose(kind) {
    shown = charts.find((other) => other.kind === kind);
    draw();
  }

  new ResizeObserver(() => plot.clientWidth !== width && requestAnimationFrame(draw)).observe(plot);
  plot.addEventListener("redraw", draw);
  draw();
  const kinds = Object.fromEntries(charts.map(({ kind }) => [kind, sayOf("kind", kind)]));
  const kindSwitcher = charts.length > 1 && switcher(say("chartKind"), kinds, shown.kind, choose);
  return element("figure.chart", {}, element("figcaption", {}, element("span", {}, title), kindSwitcher), plot);
}

export function redrawCharts() {
  for (const plot of document.querySelectorAll(".plot")) plot.dispatchEvent(new Event("redraw"));
}

function theme(plot) {
  const { color, fontFamily: family, backgroundColor, borderColor } = getComputedStyle(plot);
  const font = { color, family, size: 12 };
  return { font, hoverlabel: { bgcolor: backgroundColor, bordercolor: borderColor, font } };
}
