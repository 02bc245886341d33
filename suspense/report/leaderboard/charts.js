// The leaderboard's charts. Groups stand at numbered places, so that a name like "7" stays a name.
"use strict";

(() => {
  const { data, draw, literal } = shell;
  const names = data.groups.map((row) => row.group);
  const places = names.map((_, place) => place);
  const byId = (id) => document.getElementById(id);

  function rowsLayout(look, rowHeight, rest) {
    const most = look.narrow ? 16 : 36;
    const short = (name) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);
    return {
      height: 90 + rowHeight * names.length,
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
      yaxis: {
        tickvals: places,
        ticktext: names.map((name) => `${literal(short(name))} `),
        range: [names.length - 0.5, -0.5],
        showgrid: false,
        zeroline: false,
      },
      ...rest,
    };
  }

  function means(look) {
    const measure = byId("measure").value;
    const trace = (adjusted, name, color, shift) => {
      const rows = data.means.filter(
        (row) => row.measure === measure && row.adjusted === adjusted && row.value !== null,
      );
      return {
        name,
        mode: "markers",
        x: rows.map((row) => row.value),
        y: rows.map((row) => names.indexOf(row.group) + shift),
        error_x: { array: rows.map((row) => (row.high ?? row.value) - row.value), color, width: 0 },
        marker: { color, size: 8, symbol: adjusted ? "circle" : "diamond" },
        text: rows.map((row) => `${literal(row.group)}, n = ${row.n}`),
        hovertemplate: "%{text}: %{x:.3f}",
      };
    };
    return {
      traces: [trace(true, "Adjusted", look.accent, -0.15), trace(false, "Raw", look.muted, 0.15)],
      layout: rowsLayout(look, 32, { xaxis: { title: { text: measure.replace("_", " ") } } }),
    };
  }
  byId("measure").addEventListener("change", () => draw(byId("means"), means));
  draw(byId("means"), means);

  function shares(id, colors) {
    const parts = Object.keys(data[id][names[0]]);
    draw(byId(id), (look) => ({
      traces: parts.map((part, index) => ({
        type: "bar",
        orientation: "h",
        name: literal(part),
        x: names.map((name) => data[id][name][part]),
        y: places,
        marker: { color: colors(look)[index % colors(look).length] },
        hovertemplate: "%{x:.0%}",
      })),
      layout: rowsLayout(look, 26, { barmode: "stack", xaxis: { tickformat: ".0%", range: [0, 1] } }),
    }));
  }
  shares("states", (look) => look.palette);
  if (byId("twists")) shares("twists", () => ["#cfe3f1", "#9cc5e2", "#5fa1cf", "#2479b3", "#0b4f80"]);

  const points = data.curves.filter((point) => point.value !== null);
  const ends = points.flatMap((point) => [point.value, point.low ?? point.value, point.high ?? point.value]);
  const values = points.map((point) => point.value);
  // One scale for all panels, which the wide band of a tiny group must not stretch.
  const margin = (Math.max(...values) - Math.min(...values)) / 3 + 0.01;
  const range = [
    Math.max(Math.min(...ends), Math.min(...values) - margin),
    Math.min(Math.max(...ends), Math.max(...values) + margin),
  ];
  const line = (name, field, style) => {
    const own = points.filter((point) => point.group === name);
    return { mode: "lines", x: own.map((p) => p.time), y: own.map((p) => p[field]), hoverinfo: "skip", ...style };
  };
  const panels = data.groups.filter((row) => row.curves > 0).map((row) => {
    const figure = byId("curves").appendChild(document.createElement("figure"));
    figure.appendChild(document.createElement("figcaption")).textContent = `${row.group} (${row.curves})`;
    return [row.group, figure.appendChild(document.createElement("div"))];
  });
  for (const [name, panel] of panels) {
    draw(panel, (look) => ({
      traces: [
        line(name, "low", { line: { width: 0 } }),
        line(name, "high", { line: { width: 0 }, fill: "tonexty", fillcolor: `${look.accent}33` }),
        line(data.baseline, "value", { line: { color: look.muted, width: 1.5, dash: "dash" } }),
        line(name, "value", { line: { color: look.accent }, hoverinfo: "x+y" }),
      ],
      layout: {
        height: 160,
        margin: { t: 4, r: 16, b: 22, l: 30 },
        xaxis: { tickformat: ".0%", tickvals: [0, 0.5, 1], range: [0, 1], zeroline: false },
        yaxis: { range, nticks: 5, hoverformat: ".2f" },
      },
    }));
  }
})();
