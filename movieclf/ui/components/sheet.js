// The table editor: an input for each cell. It owns the cells until the server has caught up,
// so no rerun can take a keystroke. A cell is sent on leaving it, and so is the whole table.

export default component(({ root, send, answered }) => {
  let data, sent;
  const [head, body] = [make("tr"), make("tbody")];
  const inputs = (row) => [...row.querySelectorAll("input")];
  const cells = () => [...body.rows].map((row) => inputs(row).map((input) => input.value));
  const filled = (rows) => JSON.stringify(rows.map((row) => row.map((cell) => cell.trim())).filter((row) => row.some(Boolean)));

  function commit() {
    const rows = cells();
    if (filled(rows) === sent) return;
    sent = filled(rows);
    send({ rows, numbers: [...body.rows].map((row) => row.number) });
  }

  function addRow(values = [], number = (body.lastChild?.number ?? 1) + 1) {
    const remove = make("button", { tabindex: -1, "aria-label": `Delete row ${number}` }, "×");
    const row = make("tr", {}, make("th", { scope: "row" }, number), ...data.names.map((name, i) =>
      make("td", {}, make("input", {
        "aria-label": `${name}, row ${number}`, value: values[i] ?? "", autocomplete: "off", spellcheck: "false",
        class: data.counts.includes(i) && "count", placeholder: name,
      }))), make("td", {}, remove));
    row.number = number;
    remove.onclick = () => (row.remove(), commit());
    return body.appendChild(row);
  }

  // There is always an empty row at the end, to type the next film into.
  const keepSpare = () => (!body.lastChild || inputs(body.lastChild).some((input) => input.value)) && addRow();
  body.oninput = keepSpare;
  body.onchange = commit;
  body.onkeydown = (event) => {
    const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key], cell = event.target.closest("td");
    if (!step || !cell) return;
    event.preventDefault();
    const next = body.rows[cell.parentElement.sectionRowIndex + step]?.cells[cell.cellIndex].firstChild;
    next?.focus(), next?.select();
    commit();
  };
  body.onpaste = (event) => {
    const lines = event.clipboardData.getData("text").replace(/\r?\n$/, "").split(/\r?\n/).map((line) => line.split("\t"));
    if (lines.length * lines[0].length < 2) return;
    event.preventDefault();
    const cell = event.target.closest("td"), top = cell.parentElement.sectionRowIndex;
    lines.forEach((line, down) => {
      const boxes = inputs(body.rows[top + down] ?? addRow()).slice(cell.cellIndex - 1);
      line.slice(0, boxes.length).forEach((text, across) => (boxes[across].value = text));
    });
    keepSpare(), commit();
  };
  const add = make("button", { onclick: () => inputs(body.lastChild)[0].focus() }, "+ Add a film");
  root.className = "sheet";
  root.append(make("div", {}, make("table", { "aria-label": "The films" }, make("thead", {}, head), body)), add);

  return (fresh) => {
    const same = JSON.stringify([data?.names, data?.counts]) === JSON.stringify([fresh.names, fresh.counts]);
    data = fresh;
    if (same && (!answered() || filled(data.rows) === sent)) return;
    sent = filled(data.rows);
    head.replaceChildren(make("th", {}, "row"), ...data.names.map((name, i) =>
      make("th", { scope: "col", class: data.counts.includes(i) && "count" }, name)), make("td"));
    body.replaceChildren();
    data.rows.forEach((row, i) => addRow(row, data.numbers[i]));
    keepSpare();
  };
});
