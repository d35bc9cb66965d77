// The top row: the lecture's place, Examples, Present and Share link.

const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const TAKES_ARROWS = "input, textarea, select, [role=slider], [role=tab], [role=radio], [role=grid]";

function menu(label, kind, ...content) {
  const panel = make("div", { class: "menu", role: "dialog", "aria-label": `${label} menu`, hidden: true }, ...content);
  const button = make("button", { class: kind, "aria-haspopup": "dialog", "aria-expanded": "false" }, label);
  const box = make("div", { class: "has-menu" }, button, panel);
  box.open = (open) => {
    panel.hidden = !open;
    button.setAttribute("aria-expanded", open);
    if (open) panel.querySelector("button").focus();
  };
  button.onclick = () => box.open(panel.hidden);
  box.onkeydown = (event) => {
    const items = [...panel.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) items.at((items.indexOf(event.target) + step) % items.length).focus();
    else if (event.key === "Escape") button.focus(), box.open(false);
    else return;
    event.preventDefault();
  };
  return box;
}

export default component(({ root, send, answered }) => {
  let data, slide;
  const go = (to) => send({ slide: (slide = to) });
  // Counted here, so that presses quicker than the server's answers all count.
  const step = (by) => {
    const to = slide === null ? data.resume[by > 0 ? 1 : 0] : slide + by;
    if (to >= 0 && to < 2 * data.titles.length) go(to);
  };
  const previous = make("button", { onclick: () => step(-1) }, "Previous");
  const next = make("button", { onclick: () => step(1) }, "Next");
  const [title, place] = [make("b"), make("span")];
  const lecture = make("nav", { class: "lecture", "aria-label": "Lecture" }, title, place, previous, next);

  const list = make("div", { class: "choices" });
  const examples = menu("Examples", "", list);
  const present = make("button", { onclick: () => send({ present: !data.present }) });
  const [address, note] = [make("code"), make("p", { class: "note" })];
  const copy = make("button", { class: "primary" }, "Copy");
  copy.onclick = () => {
    getSelection().selectAllChildren(address); // unlike navigator.clipboard, this works in an iframe
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  };
  const share = menu("Share link", "primary", make("div", { class: "share" }, address, copy), note);
  const brand = make("div", { class: "brand" }, make("h1", {}, "movieclf"), make("span", {}, "softmax, and why it needs the shift"));
  root.className = "top";
  root.append(brand, lecture, make("div", { class: "actions" }, examples, present, share));

  for (const type of ["pointerdown", "focusin"])
    listen(root, type, ({ target }) => [examples, share].forEach((box) => box.contains(target) || box.open(false)));
  listen(root, "keydown", (event) => {
    const taken = event.key.startsWith("Arrow") ? event.target.closest(TAKES_ARROWS) : !data.present;
    if (lecture.hidden || !STEPS[event.key] || taken || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    step(STEPS[event.key]);
  });

  return (fresh) => {
    data = fresh;
    // A drag may end with its picture gone, as when another tab is opened at once.
    if (!document.querySelector(".picture, .player")) document.body.classList.remove("dragging", "scrubbing");
    if (answered()) slide = data.slide;
    if (!list.children.length)
      list.append(...data.titles.map((text, i) =>
        make("button", { onclick: () => (examples.firstChild.focus(), examples.open(false), go(2 * i)) }, text)));
    const index = data.slide === null ? null : data.slide >> 1;
    lecture.hidden = index === null && !data.present;
    root.classList.toggle("lecturing", !lecture.hidden);
    title.textContent = data.titles[index] ?? "";
    place.textContent = index === null ? "" : `${index + 1} of ${data.titles.length}`;
    previous.disabled = (data.slide === null ? data.resume[0] : data.slide - 1) < 0;
    next.disabled = data.slide === 2 * data.titles.length - 1;
    present.textContent = data.present ? "Stop presenting" : "Present";
    if (address.textContent !== data.link) copy.textContent = "Copy";
    address.textContent = data.link;
    note.textContent = data.note;
  };
});
