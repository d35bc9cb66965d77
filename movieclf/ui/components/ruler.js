// The live picture: the headline, the ruler with its handles, and the heads of the two panels.
// Every frame comes ready from the core. A drag picks one, and tells the bar chart which.

const KEYS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, Home: -1e9, End: 1e9 };
const REST = 300; // milliseconds after the last key before the server is told

const percent = (position) => `${100 * position}%`;
const nearest = (values, wanted) =>
  values.reduce((best, value, i) => (Math.abs(value - wanted) < Math.abs(values[best] - wanted) ? i : best), 0);

export default component(({ root, send, answered }) => {
  let data, parts, layout, timer;
  let held = null; // the handle and value on show, until the server has caught up
  let gripped = false;

  const trackOf = (field) => data.tracks.find((track) => track.field === field);

  function paint() {
    const moved = held && trackOf(held.field);
    const stop = moved ? nearest(moved.values, held.value) : 0;
    const frame = Object.fromEntries(Object.entries((moved || data).frames).map(([key, all]) => [key, all[stop]]));
    parts.headline.textContent = frame.headline;
    parts.heads.forEach(({ formula, result }, side) => {
      formula.textContent = frame.formulas[side];
      result.textContent = frame.results[side];
      result.className = frame.results[side].startsWith("✓") ? "right" : "wrong";
    });
    data.dots.forEach(({ labelled, partner }, i) => {
      const dot = parts.dots[i], at = frame.positions[i];
      dot.hidden = at < 0;
      dot.style.left = percent(at);
      dot.firstChild.textContent = labelled ? frame.values[i] : "";
      // Two dots in one lane turn their labels away from each other.
      const other = frame.positions[partner] ?? 0;
      dot.classList.toggle("before", at < other || (at === other && i > partner));
    });
    for (const track of data.tracks) {
      const { handle, reading } = parts.handles[track.field];
      const own = track === moved, value = own ? track.values[stop] : track.value;
      const text = own ? track.texts[stop] : track.text;
      if (track.dot === null)
        handle.style.left = percent(track.field === "b" ? frame.top : own ? track.positions[stop] : track.position);
      if (reading) reading.textContent = text;
      handle.setAttribute("aria-valuemin", track.values[0]);
      handle.setAttribute("aria-valuemax", track.values.at(-1));
      handle.setAttribute("aria-valuenow", value);
      handle.setAttribute("aria-valuetext", `${text}. Naive: ${frame.results[0]}`);
    }
    const stale = Boolean(moved) && moved.values[stop] !== moved.value;
    document.body.classList.toggle("dragging", stale);
    tellCharts("bars", moved ? { epoch: data.epoch, lengths: frame.lengths, labels: frame.labels, truths: frame.truths } : null);
  }

  function move(field, value) {
    if (held?.field === field && held.value === value) return;
    if (held?.field !== field && timer) commit();
    held = { field, value };
    paint();
  }

  function commit() {
    clearTimeout(timer);
    timer = null;
    if (held) send({ [held.field]: held.value });
  }

  function draggable(handle, lane, track) {
    const { field } = track;
    Object.assign(handle, { role: "slider", tabIndex: 0, ariaLabel: `Drag ${track.name}` });
    handle.classList.add("handle");
    lane.classList.add("draggable");
    let offset;
    const along = (event) => {
      const box = handle.parentElement.getBoundingClientRect();
      return (event.clientX - box.left) / box.width;
    };
    const follow = (event) => {
      const { positions, values } = trackOf(field);
      move(field, values[nearest(positions, along(event) + offset)]);
    };
    lane.onpointerdown = (event) => {
      if (event.button) return;
      event.preventDefault();
      lane.setPointerCapture(event.pointerId);
      handle.focus({ preventScroll: true });
      gripped = true;
      // A grip on the handle moves nothing until the hand does. A press on its lane fetches it.
      const onHandle = handle.contains(event.target);
      offset = onHandle ? parseFloat(handle.style.left) / 100 - along(event) : 0;
      if (!onHandle) follow(event);
    };
    lane.onpointermove = (event) => lane.hasPointerCapture(event.pointerId) && follow(event);
    lane.onlostpointercapture = () => ((gripped = false), commit());
    handle.onkeydown = (event) => {
      if (!KEYS[event.key] || event.altKey) return;
      event.preventDefault();
      const { values, value } = trackOf(field);
      const stop = nearest(values, held?.field === field ? held.value : value) + KEYS[event.key] * (event.shiftKey ? 10 : 1);
      move(field, values[Math.max(0, Math.min(values.length - 1, stop))]);
      clearTimeout(timer);
      timer = setTimeout(commit, REST);
    };
  }

  function build() {
    const row = (kind, name, ...content) => {
      const scale = make("div", { class: "scale" }, ...content);
      const lane = make("div", { class: "lane" }, scale);
      return { scale, lane, element: make("div", { class: `row ${kind}` }, make("span", { class: "name" }, ...name), lane) };
    };
    const lanes = data.lanes.map((name) => row("", [name]));
    const dots = data.dots.map(({ lane, hollow, colour }) =>
      lanes[lane].scale.appendChild(make("span", { class: hollow ? "dot hollow" : "dot", style: `--colour: ${colour}` }, make("i"))));
    const zones = ["under", "safe", "over"].map((kind) => make("div", { class: `zone ${kind}` }, make("span")));
    const ticks = [0, 1, 2].map(() => make("span", { class: "tick" }));
    const handles = {}, sliders = [];
    for (const track of data.tracks) {
      if (track.dot !== null) {
        draggable(dots[track.dot], lanes[data.dots[track.dot].lane].lane, track);
        handles[track.field] = { handle: dots[track.dot] };
        continue;
      }
      const reading = make("i"), handle = make("span", { class: "dot knob" }, reading);
      const slider = row("slider", [track.title], handle);
      draggable(handle, slider.lane, track);
      handles[track.field] = { handle, reading };
      sliders.push(slider.element);
    }
    const setShift = (value) => (move("b", value), commit());
    const buttons = handles.b ? [
      make("button", { onclick: () => setShift(data.best) }, "b = −max"),
      make("button", { onclick: () => setShift(0) }, "Reset b"),
    ] : [];
    const heads = data.methods.map((name) => ({ name: make("h3", {}, name), formula: make("span", { class: "note" }), result: make("b") }));
    const headline = make("h2", { class: "verdict" });
    root.className = "picture";
    root.replaceChildren(
      headline,
      make("div", { class: "ruler" },
        make("div", { class: "zones" }, make("div", { class: "scale" }, ...zones)),
        ...lanes.map(({ element }) => element)),
      row("ticks", [], ...ticks).element,
      ...sliders,
      make("div", { class: "legend" }, make("span", { class: "note" }, data.hint), ...buttons),
      make("div", { class: "heads" }, ...heads.map(({ name, formula, result }) => make("div", {}, name, formula, result))),
    );
    parts = { headline, dots, zones, ticks, handles, heads };
  }

  return (fresh) => {
    data = fresh;
    const wanted = JSON.stringify([data.lanes, data.dots, data.methods, data.hint, data.tracks.map((track) => track.field)]);
    if (layout !== wanted) (layout = wanted), build();
    const [floor, zero, limit] = data.ticks.map((tick) => tick.position);
    data.ticks.forEach(({ position, text }, i) => {
      parts.ticks[i].textContent = text;
      parts.ticks[i].style.left = percent(position);
      parts.zones[i].firstChild.textContent = data.zones[i];
    });
    root.style.cssText = `--floor: ${percent(floor)}; --zero: ${percent(zero)}; --limit: ${percent(limit)}`;
    document.body.style.setProperty("--bars", data.bars);
    if (answered() && !gripped && !timer) held = null;
    paint();
  };
});
