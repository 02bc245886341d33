// The app's steps: choose a file, check its chapters, wait, read the report.
"use strict";

(() => {
  const byId = (id) => document.getElementById(id);
  const STEPS = ["choose", "check", "wait", "result"];
  let file = null;
  let pattern = ""; // the one that gave the chapters on show
  let request = new AbortController();
  let addresses = [];

  function show(step, error = "") {
    for (const name of STEPS) byId(name).hidden = name !== step;
    byId("introduction").hidden = step === "result";
    byId("error").textContent = error;
    byId("error").hidden = !error;
    byId(error ? "error" : step).focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function wait(label) {
    byId("doing").textContent = label;
    byId("left").textContent = "";
    byId("bar").removeAttribute("value");
    show("wait");
  }

  async function* lines(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      const pieces = part.value.split("\n");
      pieces[0] = rest + pieces[0];
      rest = pieces.pop();
      yield* pieces.map((line) => JSON.parse(line));
    }
  }

  // Gives the server's result. After an error or a stop, it returns to `fallback` and gives none.
  async function send(route, options, fallback, progress) {
    request.abort();
    const own = (request = new AbortController());
    let error = "suspense has stopped, or the file has changed. Check that it is running, and choose the file again.";
    try {
      const query = new URLSearchParams({ name: file.name, ...options });
      const response = await fetch(`${route}?${query}`, { method: "POST", body: file, signal: own.signal });
      for await (const message of lines(response)) {
        if ("done" in message) progress(message);
        else if ("error" in message) error = message.error;
        else return message;
      }
    } catch {
      if (own.signal.aborted) error = "";
    }
    if (own === request) show(fallback, error);
    return null;
  }

  function fill(id, rows) {
    const body = byId(id);
    const columns = body.closest("table").tHead.rows[0].cells;
    body.replaceChildren();
    for (const cells of rows) {
      const row = body.insertRow();
      cells.forEach((textContent, i) =>
        Object.assign(row.insertCell(), { textContent, className: columns[i].className }));
    }
  }

  async function check(wanted, fallback) {
    wait(`Opening ${file.name}`);
    const { outline } = (await send("outline", { pattern: wanted }, fallback)) ?? {};
    if (!outline) return;
    byId("pattern").value = pattern = wanted;
    for (const name of ["title", "counts", "ending"]) byId(name).textContent = outline[name];
    byId("unbroken").hidden = outline.chapters.length > 1;
    byId("left-out").hidden = !outline.left_out.length;
    fill("chapters", outline.chapters);
    fill("pieces", outline.left_out);
    show("check");
  }

  function choose(files) {
    if (!files.length) return;
    request.abort();
    request = new AbortController();
    if (files.length > 1) return show("choose", "Choose one file that holds the whole story.");
    if (files[0].size > shell.data.limit) {
      return show("choose", `${files[0].name} is over the limit of ${shell.data.limit / 1e6} MB.`);
    }
    file = files[0];
    check("", "choose");
  }

  async function read() {
    wait(`Reading ${byId("title").textContent}`);
    byId("left").textContent = "Starting the reader.";
    let first = null;
    const progress = ({ done, total }) => {
      first ??= { done, time: performance.now() };
      const seconds = ((total - done) * (performance.now() - first.time)) / (done - first.done) / 1000;
      const left = seconds > 90 ? `${Math.round(seconds / 60)} minutes` : `${Math.ceil(seconds)} seconds`;
      byId("bar").value = done / total;
      byId("left").textContent =
        `${Math.floor((100 * done) / total)}% read${seconds > 1 ? `, about ${left} left` : ""}`;
    };
    const options = { pattern, genre: byId("genre")?.value ?? "" };
    const { reports } = (await send("report", options, "check", progress)) ?? {};
    if (!reports) return;
    addresses.forEach((address) => URL.revokeObjectURL(address));
    addresses = [reports.whole, reports.share].map((page) =>
      URL.createObjectURL(new Blob([page], { type: "text/html" })));
    const stem = file.name.replace(/\.[^.]*$/, "");
    Object.assign(byId("save"), { href: addresses[0], download: `${stem} report.html` });
    Object.assign(byId("share"), { href: addresses[1], download: `${stem} report to share.html` });
    byId("own-tab").href = addresses[0];
    show("result");
    byId("report").src = addresses[0];
  }

  byId("file").addEventListener("change", ({ target }) => {
    choose([...target.files]);
    target.value = "";
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    choose([...event.dataTransfer.files]);
  });
  byId("again").addEventListener("click", () => check(byId("pattern").value.trim(), "check"));
  byId("pattern").addEventListener("keydown", ({ key }) => key === "Enter" && byId("again").click());
  byId("read").addEventListener("click", read);
  byId("stop").addEventListener("click", () => request.abort());
  for (const button of document.querySelectorAll(".restart")) {
    button.addEventListener("click", () => show("choose"));
  }
})();
