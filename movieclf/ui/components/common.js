// Put before each component's script.

// An element. Children that are strings become text, so a user's words are never markup.
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

// Streamlit calls a component again with every new `data`. This builds it once, with `start`,
// and hands each `data` to the function that `start` returns.
// A message stays in the outbox until it is answered: a busy server skips reruns, and their triggers.
function component(start) {
  return ({ data: bytes, parentElement, setStateValue }) => {
    const data = JSON.parse(new TextDecoder().decode(bytes));
    const live = (parentElement.live ??= { sent: 0, outbox: [] });
    live.setStateValue = setStateValue;
    live.outbox = live.outbox.filter(({ turn }) => turn > data.turn);
    live.show ??= start({
      root: parentElement.appendChild(make("div")),
      answered: () => !live.outbox.length,
      send(body) {
        live.sent = Math.max(Date.now(), live.sent + 1);
        live.outbox = [...live.outbox, { turn: live.sent, body }];
        live.setStateValue("outbox", live.outbox);
      },
    });
    live.show(data);
  };
}

// Listen to the window for as long as `root` is on the page.
function listen(root, type, listener) {
  addEventListener(type, function heard(event) {
    if (root.isConnected) listener(event);
    else removeEventListener(type, heard, true);
  }, true);
}

// An Altair chart follows these events through a parameter: see charts/__init__.py.
const told = {};
function tellCharts(name, detail) {
  if (!detail && !told[name]) return; // a chart that is at rest need not be drawn again
  told[name] = detail;
  dispatchEvent(new CustomEvent(`movieclf-${name}`, { detail }));
}
