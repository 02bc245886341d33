// Ties the charts to each other and to the text: one cursor, and the passage behind each point.
"use strict";

(() => {
  const byId = (id) => document.getElementById(id);
  const dialog = byId("passage");
  const figures = [...document.querySelectorAll("[data-chart]")].map((element) => ({
    element,
    chart: charts[element.dataset.chart],
    plot: element.querySelector(".chart"),
    cursor: element.querySelector(".cursor"),
    readout: element.nextElementSibling,
    point: null,
  }));
  const REACH = 12; // pixels within which a marker takes the pointer
  let opened = 0;

  const nearest = (points, distance) =>
    points.reduce((best, point) => (distance(point) < distance(best) ? point : best), points[0]);
  const inView = (points) =>
    points.filter(({ scene }) => view.chapter === null || story.chapter[scene] === view.chapter);
  const source = (scene) => byId(`scene-${scene}`);

  function place(scene) {
    const chapter = story.chapters.length > 1 ? `${story.chapters[story.chapter[scene]].name}, ` : "";
    return `${chapter}${Math.round(100 * story.x[scene])}% through the story`;
  }

  function pixel({ plot }, { x, y }) {
    const { width, height, margin, xaxis, yaxis } = plot.layout;
    const share = (value, [low, high]) => (value - low) / (high - low);
    return {
      left: margin.l + share(x, xaxis.range) * (width - margin.l - margin.r),
      top: height - margin.b - share(y, yaxis.range) * (height - margin.t - margin.b),
    };
  }

  function pointed(figure, event) {
    const box = figure.plot.getBoundingClientRect();
    const across = (point) => Math.abs(box.left + pixel(figure, point).left - event.clientX);
    const apart = (point) => Math.hypot(across(point), box.top + pixel(figure, point).top - event.clientY);
    const mark = nearest(inView(figure.chart.marks?.() ?? []), apart);
    if (mark && apart(mark) < REACH) return figure.chart.points[mark.scene];
    return nearest(inView(figure.chart.points), figure.chart.plane ? apart : across);
  }

  function select(active, point) {
    if (!point) return;
    for (const figure of figures) {
      const { chart, cursor } = figure;
      const near = nearest(inView(chart.points), ({ scene }) => Math.abs(scene - point.scene));
      figure.point = figure === active ? point : near;
      cursor.hidden = !figure.point;
      if (cursor.hidden) continue;
      const { left, top } = pixel(figure, chart.plane ? figure.point : { x: story.x[point.scene] });
      cursor.style.left = `${left}px`;
      if (chart.plane) cursor.style.top = `${top}px`;
      describe(figure, figure === active);
    }
  }

  function describe({ element, chart, readout, point }, quoted) {
    const says = [place(point.scene), chart.describe(point)].filter(Boolean).join(": ");
    readout.children[0].textContent = says;
    const paragraphs = quoted ? [...(source(point.scene)?.children ?? [])] : [];
    readout.children[1].textContent = paragraphs.map((each) => each.textContent).join(" ");
    element.setAttribute("aria-valuenow", point.scene + 1);
    element.setAttribute("aria-valuetext", says);
  }

  function step(figure, event) {
    const points = inView(figure.chart.points);
    const now = points.indexOf(figure.point);
    const stride = Math.ceil(points.length / 20);
    const moves = {
      ArrowRight: 1, ArrowLeft: -1, PageUp: stride, PageDown: -stride, Home: -Infinity, End: Infinity,
    };
    if (event.altKey || event.metaKey) return;
    if (event.key in moves) {
      select(figure, points[Math.max(0, Math.min(points.length - 1, now + moves[event.key]))]);
    } else if (["Enter", " "].includes(event.key) && figure.point) {
      open(figure.point.scene);
    } else {
      return;
    }
    event.preventDefault();
  }

  function open(scene) {
    opened = scene;
    const text = source(scene);
    const measures = ["suspense", "romance", "stream"]
      .filter((name) => name !== "romance" || story.romance)
      .map((name) => charts[name].describe({ scene }));
    byId("passage-place").textContent = place(scene);
    byId("passage-measures").textContent = measures.join(" · ");
    byId("passage-text").replaceChildren(...(text?.cloneNode(true).children ?? []));
    byId("passage-absent").hidden = Boolean(text);
    byId("passage-read").hidden = !text?.closest("#manuscript");
    byId("passage-back").disabled = scene === 0;
    byId("passage-on").disabled = scene === story.x.length - 1;
    if (!dialog.open) dialog.showModal();
    select(figures[0], charts.suspense.points[scene]);
  }

  function readOn() {
    const text = source(opened);
    dialog.close();
    text.closest("details").open = true;
    text.tabIndex = -1;
    text.focus({ preventScroll: true });
    text.scrollIntoView({ block: "center" });
  }

  const draw = () => figures.forEach(({ plot, chart }) => shell.draw(plot, chart.figure, { staticPlot: true }));

  draw();
  for (const figure of figures) {
    const on = (name, act) => figure.element.addEventListener(name, act);
    on("pointermove", (event) => select(figure, pointed(figure, event)));
    on("click", (event) => {
      const point = pointed(figure, event);
      if (point) open(point.scene);
    });
    on("focus", () => select(figure, figure.point ?? inView(figure.chart.points)[0]));
    on("keydown", (event) => step(figure, event));
  }
  byId("view")?.addEventListener("change", ({ target }) => {
    view.chapter = target.value === "" ? null : Number(target.value);
    draw();
    select(figures[0], inView(charts.suspense.points)[0]);
  });
  addEventListener("resize", () => figures.forEach(({ cursor }) => (cursor.hidden = true)));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-scene]");
    if (link) {
      event.preventDefault();
      open(Number(link.dataset.scene));
    } else if (event.target === dialog) {
      dialog.close();
    }
  });
  document.addEventListener("keydown", ({ key }) => {
    if (!dialog.open) return;
    if (key === "ArrowLeft") byId("passage-back").click();
    if (key === "ArrowRight") byId("passage-on").click();
  });
  byId("passage-back").addEventListener("click", () => open(opened - 1));
  byId("passage-on").addEventListener("click", () => open(opened + 1));
  byId("passage-read").addEventListener("click", readOn);
  byId("passage-close").addEventListener("click", () => dialog.close());
  byId("unfold")?.addEventListener("change", ({ target }) => {
    for (const chapter of document.querySelectorAll("#manuscript details")) chapter.open = target.checked;
  });
})();
