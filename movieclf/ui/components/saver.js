// Presses the hidden download button beside it, once that has been drawn.

export default component(() => {
  let saved;
  return ({ key }) => {
    if (saved === key) return;
    saved = key;
    const press = (tries) => {
      const button = document.querySelector(`.st-key-${key} button:enabled`);
      if (button) button.click();
      else if (tries) setTimeout(press, 25, tries - 1);
    };
    press(400);
  };
});
