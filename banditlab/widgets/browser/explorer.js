// The view of a widget whose pictures Python draws: in a kernel as it goes, or ahead for the book.
import { control } from "./controls.js";
import { button, element, layOut } from "./elements.js";
import { keepStill } from "./notebook.js";

const PATIENCE = 2000; // milliseconds without an answer, before the reader is told why

// `ask({ at, typed, press })` resolves to a frame: { src, caption, at, typed, disabled }. One
// question is open at a time, so a drag skips the positions that it has already left.
// Returns a function that shows a frame which nobody here asked for.
export function explorer(el, spec, ask, first) {
  const waiting = []; // the label of each button pressed, or null for a change of the controls
  let busy = false;
  const controls = new Map(spec.controls.map((c) => [c.name, control(c, spec.exact, () => want(null))]));
  const buttons = spec.buttons.map((label) => button(label, () => want(label)));
  const picture = element("img", { alt: spec.alt, width: spec.width, height: spec.height });
  const nodes = [...controls.values()].map(({ node }) => node);
  const caption = layOut(el, { controls: nodes, buttons, picture, width: spec.width });

  function show(frame) {
    picture.src = frame.src;
    caption.innerHTML = frame.caption;
    if (waiting.includes(null)) return; // the reader has moved on since
    for (const [name, one] of controls) one.show(frame.at[name], frame.typed[name]);
    for (const one of buttons) one.disabled = frame.disabled.includes(one.textContent);
  }

  async function want(press) {
    if (press !== null || !waiting.includes(null)) waiting.push(press);
    if (busy) return;
    busy = true;
    try {
      while (waiting.length) {
        const each = (key) => [...controls].map(([name, one]) => [name, one[key]]);
        const at = Object.fromEntries(each("index"));
        const typed = Object.fromEntries(each("typed").filter(([, n]) => n !== undefined));
        show(await ask({ at, typed, press: waiting.shift() }));
      }
    } finally {
      busy = false;
    }
  }

  show(first);
  return (frame) => busy || show(frame);
}

// In pieces, since a function takes only so many arguments.
function asText(bytes, piece = 8192) {
  let text = "";
  for (let i = 0; i < bytes.length; i += piece) text += String.fromCharCode.apply(null, bytes.subarray(i, i + piece));
  return text;
}

function currentFrame(model) {
  const { png, ...frame } = model.get("frame");
  const bytes = new Uint8Array(png.buffer, png.byteOffset, png.byteLength);
  return { ...frame, src: `data:image/png;base64,${btoa(asText(bytes))}` };
}

export default {
  render({ model, el }) {
    let open = null;
    const ask = (request) =>
      new Promise((resolve) => {
        const late = setTimeout(() => el.classList.add("banditlab-waiting"), PATIENCE);
        open = { ticket: Math.random(), resolve, late };
        model.send({ ...request, ticket: open.ticket });
      });
    const first = currentFrame(model);
    const show = explorer(el, model.get("spec"), ask, first);
    const keep = keepStill(model, el);
    model.on("change:frame", () => {
      const frame = currentFrame(model);
      if (frame.ticket === open?.ticket) {
        clearTimeout(open.late);
        el.classList.remove("banditlab-waiting");
        open.resolve(frame);
        open = null;
      } else show(frame);
      keep(() => frame);
    });
    keep(() => first);
  },
};
