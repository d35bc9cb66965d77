// Above the map: what the model says of the chosen film, and the replay of its training.
// Every step's frame comes ready from the core. This also reports clicks on the map.

const PACE = 280; // milliseconds for a step

export default component(({ root, send, answered }) => {
  let data, playing;
  const [headline, sentence] = [make("h2", { class: "verdict" }), make("p", { class: "prose" })];
  const slider = make("input", { type: "range", min: 0, "aria-label": "Training step" });
  const [play, status] = [make("button"), make("span", { class: "note" })];
  const close = make("button", { onclick: () => (pause(), send({ step: null })) }, "Close the replay");
  const controls = make("div", { class: "controls" }, play, slider, close, status);
  root.className = "player";
  root.append(headline, sentence, controls);

  const report = () => send({ step: data.frames[slider.value].step });
  const pause = () => (clearInterval(playing), (playing = null), (play.textContent = "Play"));

  function paint() {
    const frame = data.frames[slider.value];
    headline.textContent = frame.headline;
    sentence.textContent = frame.sentence;
    status.textContent = slider.ariaValueText = frame.status;
    document.body.classList.remove("dragging");
    const moved = Number(slider.value) !== data.index;
    document.body.classList.toggle("scrubbing", moved);
    for (const chart of ["map", "bars", "loss"]) tellCharts(chart, moved ? { ...frame, epoch: data.epoch } : null);
  }

  function advance() {
    if (!root.isConnected) return pause();
    slider.stepUp(), paint();
    if (slider.value === slider.max) pause(), report();
  }

  play.onclick = () => {
    if (playing) return pause(), report();
    if (slider.value === slider.max) (slider.value = 0), paint();
    playing = setInterval(advance, PACE);
    play.textContent = "Pause";
  };
  slider.oninput = () => (pause(), paint());
  slider.onchange = report;
  pause();

  listen(root, "click", ({ target, clientX, clientY }) => {
    const box = target.closest(".st-key-map svg.marks")?.querySelector("image")?.getBoundingClientRect();
    if (!box) return;
    const film = target.__data__?.datum?.film;
    const spot = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
    if (film !== undefined) send({ film });
    else if (spot.every((share) => share >= 0 && share <= 1)) send({ spot });
  });

  return (fresh) => {
    data = fresh;
    controls.hidden = !data.replaying;
    if (!data.replaying) pause();
    slider.max = data.frames.length - 1;
    if (answered() && !playing && !slider.matches(":active")) slider.value = data.index;
    paint();
  };
});
