export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name in node) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const shown = new WeakMap();

let pressed = null;

/** A button in Python's markup is replaced by the reply to its own press, perhaps along with the whole view. */
export function rememberFocus(button) {
  pressed = {
    text: button.textContent.replace(/ [▲▼]$/, ""),
    area: button.closest(".ask, .readouts, .below, .notes, .bar, .qr").className,
  };
}

export function restoreFocus(root) {
  if (!pressed) return;
  if (document.activeElement !== document.body) {
    if (!root.contains(document.activeElement)) pressed = null;
    return;
  }
  const buttons = [...root.querySelectorAll(`.${pressed.area} button`)];
  const again = buttons.find((button) => button.textContent.replace(/ [▲▼]$/, "") === pressed.text);
  (again ?? buttons[0] ?? root.querySelector("button:not([hidden])")).focus({ preventScroll: true });
}

/** Show markup that Python escaped. */
export function setMarkup(node, markup) {
  if (shown.get(node) === markup) return;
  shown.set(node, markup);
  node.innerHTML = markup;
}

addEventListener("pointerdown", () => (pressed = null));

export function setBlocks(node, blocks) {
  while (node.children.length > blocks.length) node.lastChild.remove();
  blocks.forEach((markup, k) => {
    const block = node.children[k] ?? node.appendChild(element("div"));
    setMarkup(block, markup);
    // The styles order blocks by what they hold.
    const kinds = [...(block.firstElementChild?.classList ?? [])].map((name) => `is-${name}`).join(" ");
    if (block.className !== kinds) block.className = kinds;
  });
}
