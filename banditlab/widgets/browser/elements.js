// The parts from which every widget's view is put together.

// Make an HTML element. Children that are strings stay text.
export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity));
  return node;
}

export function button(label, action) {
  const node = element("button", { type: "button" }, label);
  node.addEventListener("click", action);
  return node;
}

// Lay a widget out in `el`, and return the element that holds its caption.
export function layOut(el, { controls = [], buttons = [], picture, width }) {
  const caption = element("div", { class: "banditlab-caption", role: "status" });
  const widget = element(
    "div",
    { class: "banditlab-widget", style: `max-width: ${width}px` },
    controls,
    buttons.length ? element("div", { class: "banditlab-buttons" }, buttons) : [],
    element("div", { class: "banditlab-picture" }, picture),
    caption,
  );
  // JupyterLab would take the arrows and Enter for its own shortcuts. It may keep Ctrl+S and the like.
  widget.addEventListener("keydown", (event) => {
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
    if (plain && event.target.matches("input")) event.stopPropagation();
  });
  el.replaceChildren(widget);
  return caption;
}

export const written = (number) => number.toLocaleString("en-US", { maximumSignificantDigits: 15 });
