// What every page shares: its data, and charts that follow the theme, the width and the printer.
"use strict";

const shell = (() => {
  const { data, palette } = JSON.parse(document.getElementById("payload").textContent);
  const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };
  const PRINT_WIDTH = 630; // pixels: a card's inside, on A4 or Letter
  const charts = new Map();
  let printing = false;

  function theme() {
    const style = getComputedStyle(document.documentElement);
    const names = ["card", "ink", "muted", "rule", "band", "accent", "alert", "sans"];
    return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
  }

  function paint(element) {
    const width = printing ? PRINT_WIDTH : element.clientWidth;
    const look = { ...theme(), palette, width, narrow: width < 560 };
    const { build, config } = charts.get(element);
    const { traces, layout } = build(look);
    const axis = {
      gridcolor: look.rule,
      linecolor: look.rule,
      zerolinecolor: look.muted,
      fixedrange: true,
      automargin: true,
    };
    const template = {
      layout: {
        font: { family: look.sans, size: 12, color: look.muted },
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        colorway: palette,
        margin: { t: 10, r: 10, b: 40, l: 50 },
        showlegend: false,
        dragmode: false,
        xaxis: axis,
        yaxis: axis,
      },
    };
    return Plotly.react(element, traces, { template, width, height: 320, ...layout }, config);
  }

  const repaint = () => charts.forEach((_, element) => paint(element));
  const resized = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (!printing && target.clientWidth && target.clientWidth !== target.layout.width) {
        paint(target);
      }
    }
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  for (const name of ["beforeprint", "afterprint"]) {
    addEventListener(name, () => {
      printing = document.documentElement.classList.toggle("printing", name === "beforeprint");
      repaint();
    });
  }

  return {
    data,
    // `build(look)` gives Plotly's `{traces, layout}`, and is called again when the look changes.
    draw(element, build, config) {
      charts.set(element, { build, config: { ...CONFIG, ...config } });
      const drawn = paint(element);
      resized.observe(element);
      return drawn;
    },
    // Plotly reads tags in labels, so users' text passes through this first.
    literal: (text) => String(text).replace(/[&<>%$]/g, (mark) => `&#${mark.charCodeAt(0)};`),
  };
})();
