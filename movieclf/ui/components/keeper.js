// Keeps what the address leaves out in this tab's sessionStorage, which no one else can read.

const ORDER = "movieclf order";

function store(token, text) {
  const order = JSON.parse(sessionStorage.getItem(ORDER) ?? "[]");
  if (order.includes(token)) return;
  for (;;) {
    try {
      sessionStorage.setItem(`movieclf ${token}`, text);
      return sessionStorage.setItem(ORDER, JSON.stringify([...order, token]));
    } catch {
      if (!order.length) return;
      sessionStorage.removeItem(`movieclf ${order.shift()}`); // full: the oldest makes room
    }
  }
}

export default component(({ send, answered }) => ({ keep, want }) => {
  const found = {};
  try {
    for (const [token, text] of Object.entries(keep)) store(token, text);
    for (const token of want) found[token] = sessionStorage.getItem(`movieclf ${token}`) ?? undefined;
  } finally {
    if (want.length && answered()) send(found); // even if storage is switched off
  }
});
