// What each chart shows. A chart has `points` to step through, `describe` and `figure`.
"use strict";

const story = shell.data;
const view = { chapter: null }; // the chapter that the charts are narrowed to

const charts = (() => {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const bits = (value) => (value === null ? "not defined" : `${value.toFixed(2)} bits`);
  const faint = (colour, alpha) => colour + Math.round(255 * alpha).toString(16).padStart(2, "0");
  const extent = (values) =>
    values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
  const scenePoints = story.x.map((x, scene) => ({ scene, x }));
  const few = () => view.chapter !== null || story.width === 1;
  const span = () => (view.chapter === null ? [0, 1] : story.edges.slice(view.chapter, view.chapter + 2));

  // As many chapters as have room are named; a story of one chapter is ruled in quarters.
  function ticks(look) {
    const [start, end] = span();
    if (story.chapters.length === 1) {
      return { tickvals: [0, 0.25, 0.5, 0.75, 1], ticktext: ["Start", "25%", "50%", "75%", "End"] };
    }
    const scale = (look.width - 60) / (end - start);
    const shown = story.chapters
      .map((chapter, i) => ({ ...chapter, from: story.edges[i], to: story.edges[i + 1] }))
      .filter((chapter) => chapter.from >= start && chapter.to <= end);
    const roomy = shown.every(({ name, from, to }) => 6.2 * name.length < (to - from) * scale);
    const axis = { tickvals: [], ticktext: [] };
    let free = -Infinity;
    for (const { name, tick, from, to } of shown) {
      const [text, middle] = [roomy ? name : tick, (from + to) / 2];
      if (roomy || middle * scale - 3.5 * text.length >= free) {
        axis.tickvals.push(middle);
        axis.ticktext.push(shell.literal(text));
        free = middle * scale + 3.5 * text.length + 12;
      }
    }
    return axis;
  }

  // Margins and ranges are fixed, so that the charts line up and a pixel maps to a scene.
  function along(look, height, yaxis, shapes = []) {
    const bands = story.edges
      .slice(1)
      .map((end, i) => (i % 2 ? `M${story.edges[i]},0V1H${end}V0Z` : ""))
      .join("");
    const band = { type: "path", path: bands, yref: "paper", fillcolor: look.band };
    return {
      height,
      margin: { l: 46, r: 16, t: 8, b: 24, autoexpand: false },
      xaxis: { range: span(), showgrid: false, zeroline: false, tickangle: 0, ...ticks(look) },
      yaxis: { zeroline: false, nticks: 5, ...yaxis },
      shapes: [...(bands ? [band] : []), ...shapes].map((shape) => ({
        layer: "below",
        line: { width: 0 },
        ...shape,
      })),
    };
  }

  const line = (y, color, width, more) => ({ x: story.x, y, mode: "lines", line: { color, width }, ...more });
  const axisTitle = (text) => ({ text, font: { size: 11 }, standoff: 6 });

  function curve({ raw, smooth }, colour) {
    const dotted = { mode: "lines+markers", marker: { size: 5, color: colour } };
    if (few()) return [line(raw, colour, 2.5, dotted)];
    return [line(raw, faint(colour, story.x.length > 800 ? 0.18 : 0.3), 1), line(smooth, colour, 2.5)];
  }
  const drawn = ({ raw, smooth }) => (view.chapter === null ? smooth : raw);

  function marks(points, look, symbol, color, size) {
    return {
      x: points.map((point) => point.x),
      y: points.map((point) => point.y),
      text: points.map((point) => point.text ?? ""),
      textfont: { color: look.card, size: 11, weight: "bold" },
      mode: "markers+text",
      marker: { symbol, color, size, line: { color: look.card, width: 1.5 } },
    };
  }
  const onCurve = (scene, text) => ({ scene, text, x: story.x[scene], y: drawn(story.suspense)[scene] });
  const twists = () => story.twists.map((scene, rank) => onCurve(scene, String(rank + 1)));
  // The star floats over the line, clear of a twist in the same scene.
  const lifted = (point) => ({ ...point, y: point.y + 0.07 * (story.range[1] - story.range[0]) });
  const climax = () => (story.climax === null ? [] : [lifted(onCurve(story.climax))]);

  const suspense = {
    points: scenePoints,
    marks: () => [...twists(), ...climax()],
    describe: ({ scene }) => `suspense ${bits(story.suspense.raw[scene])}${story.standing?.[scene] ?? ""}`,
    figure(look) {
      const [low, high] = story.range;
      const slack = story.slack.map(([x0, x1]) => ({
        type: "rect", x0, x1, yref: "paper", y0: 0, y1: 0.025, fillcolor: look.muted, layer: "above",
      }));
      const typical = story.typical === null ? [] : [{
        type: "line", xref: "paper", x0: 0, x1: 1, y0: story.typical, y1: story.typical,
        line: { color: look.muted, width: 1, dash: "dash" },
      }];
      const yaxis = { range: [low, high], title: axisTitle("bits") };
      return {
        traces: [
          ...curve(story.suspense, look.accent),
          marks(climax(), look, "star", look.ink, 16),
          marks(twists(), look, "diamond", look.alert, 17),
        ],
        layout: along(look, look.width < 700 ? 250 : 320, yaxis, [...slack, ...typical]),
      };
    },
  };

  const romance = {
    points: scenePoints,
    describe: ({ scene }) => `romantic tension ${percent(story.romance.raw[scene])}`,
    figure: (look) => ({
      traces: curve(story.romance, look.palette[3]),
      layout: along(look, 140, { range: [0, 1.04 * story.romanceLimit], dtick: story.romanceLimit / 2, tickformat: ".0%" }),
    }),
  };

  const stream = {
    points: scenePoints,
    describe({ scene }) {
      const strongest = story.states.toSorted((a, b) => b.raw[scene] - a.raw[scene]).slice(0, 3);
      return strongest.map(({ name, raw }) => `${name} ${percent(raw[scene])}`).join(", ");
    },
    figure(look) {
      const layers = story.states.filter((state) => state.colour);
      const traces = layers.map((state) => {
        const y = drawn(state);
        return {
          x: [0, ...story.x, 1],
          y: [y[0], ...y, y.at(-1)],
          mode: "lines",
          stackgroup: "states",
          line: { color: look.card, width: 0.5 },
          fillcolor: state.colour,
          fillpattern: { shape: state.pattern, bgcolor: state.colour, fgcolor: "#ffffff", fgopacity: 0.6, size: 6, solidity: 0.2 },
        };
      });
      return { traces, layout: along(look, 250, { rangemode: "tozero", tickformat: ".0%" }) };
    },
  };

  const heartbeat = {
    points: scenePoints,
    describe: ({ scene }) => `pivot ${bits(story.pivot.raw[scene])}`,
    figure: (look) => ({
      traces: few()
        ? curve(story.pivot, look.palette[2])
        : [line(story.pivot.raw, faint(look.palette[2], 0.7), 1), line(story.pivot.smooth, look.ink, 1.5)],
      layout: along(look, 190, { rangemode: "tozero", title: axisTitle("bits") }),
    }),
  };

  const endingPoints = story.endings.map((ending) => ({ ...ending, x: story.x[ending.scene] }));
  const endings = {
    points: endingPoints,
    describe: (point) => point.says,
    figure(look) {
      const stems = {
        x: endingPoints.flatMap(({ x }) => [x, x, null]),
        y: endingPoints.flatMap(({ y }) => [0, y, null]),
        mode: "lines",
        line: { color: faint(look.accent, 0.55), width: 2 },
      };
      const size = Math.max(7, Math.min(14, (0.7 * look.width) / endingPoints.length));
      const yaxis = story.standing
        ? { range: [0, 108], tickvals: [0, 50, 100], ticksuffix: "%" }
        : { range: [0, story.range[1]], title: axisTitle("bits") };
      const heads = { ...marks(endingPoints, look, "circle", look.accent, size), cliponaxis: false };
      return { traces: [stems, heads], layout: along(look, 210, yaxis) };
    },
  };

  const path = {
    points: story.path,
    plane: true,
    describe: () => "",
    figure(look) {
      const shown = story.path.filter(({ scene }) => view.chapter === null || story.chapter[scene] === view.chapter);
      const points = shown.length ? shown : story.path;
      const [x, y] = [points.map((point) => point.x), points.map((point) => point.y)];
      const height = look.narrow ? 300 : 460;
      const [across, up] = [extent(x), extent(y)];
      const unit = Math.max((across[1] - across[0]) / (look.width - 60), (up[1] - up[0]) / (height - 60)) || 1;
      const axis = ([low, high], pixels) => ({
        visible: false,
        range: [-1, 1].map((side) => (low + high + side * unit * pixels) / 2),
      });
      const crowded = points.length > 80;
      const trail = {
        x,
        y,
        mode: "lines+markers",
        line: { color: faint(look.muted, crowded ? 0.16 : 0.55), width: crowded ? 0.7 : 1.5 },
        marker: {
          size: crowded ? 6 : 11,
          opacity: crowded ? 0.65 : 1,
          color: points.map(({ scene }) => story.x[scene]),
          cmin: 0,
          cmax: 1,
          colorscale: story.order.map((colour, i) => [i / (story.order.length - 1), colour]),
        },
      };
      const course = {
        x: story.course.x,
        y: story.course.y,
        mode: "lines+markers",
        line: { color: look.ink, width: 1.5, shape: "spline" },
        marker: { color: look.ink, size: 5 },
        visible: view.chapter === null,
      };
      const route = view.chapter === null && course.x.length ? course : trail;
      const ends = [["Start", 0], ["End", -1]].map(([text, i]) => ({
        text, x: route.x.at(i), y: route.y.at(i), ax: 0, ay: route.y.at(i) > route.y.at(-1 - i) ? -34 : 34, arrowhead: 0, arrowwidth: 1,
        arrowcolor: look.ink, bgcolor: look.card, font: { color: look.ink },
      }));
      return {
        traces: [trail, course],
        layout: {
          height,
          margin: { l: 0, r: 0, t: 0, b: 0, autoexpand: false },
          xaxis: axis(across, look.width),
          yaxis: axis(up, height),
          annotations: ends,
        },
      };
    },
  };

  return { suspense, romance, stream, heartbeat, endings, path };
})();
