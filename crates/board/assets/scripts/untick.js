// Buttons that clear the boxes of their fieldset, for choosing one of many that start ticked.

import { all, around } from "./dom.js";

document.addEventListener("click", ({ target }) => {
  const boxes = around(target, "[data-unticks]")?.closest("fieldset");
  if (boxes) for (const box of all("input:checked", boxes)) box.click();
});
