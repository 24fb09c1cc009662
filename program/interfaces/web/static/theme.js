// Light or dark: as the device is, until the reader chooses.

import { redrawCharts } from "./chart.js";

const deviceIsDark = matchMedia("(prefers-color-scheme: dark)");
deviceIsDark.addEventListener("change", applyTheme);

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.theme ?? (deviceIsDark.matches ? "dark" : "light");
  redrawCharts();
}

export function switchTheme() {
  localStorage.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  applyTheme();
}
