// What the games share: a board that fits its column, a caption, and a memory of the moves.
import { element, layOut, shape } from "./elements.js";
import { keepStill } from "./notebook.js";

export const [INK, GREY] = ["#222222", "#808080"];

export const label = (x, y, words, style = {}) => shape("text", { x, y, fill: INK, ...style }, words);
export const line = (x1, y1, x2, y2, stroke = GREY, style = {}) =>
  shape("line", { x1, y1, x2, y2, stroke, ...style });

// The book's pages are the same for everyone, so the first deal is picked here.
export const firstDeal = ({ deals, shuffled }) => (shuffled ? Math.floor(Math.random() * deals.length) : 0);

// `draw(width)` returns the board's height and its shapes. The result is a function to call after
// each move, with the caption and whatever would restore the game when the page is loaded again.
export function gameTable(model, el, { controls, buttons, draw }) {
  const { alt, width } = model.get("spec");
  const holder = element("div");
  const caption = layOut(el, { controls, buttons, picture: holder, width });
  const keep = keepStill(model, el);

  function board(width) {
    const [height, shapes] = draw(width);
    const font = { "font-family": "DejaVu Sans, Verdana, sans-serif", "font-size": 12.5 };
    const about = { role: "img", "aria-label": alt, style: "display: block" };
    return shape("svg", { width, height, ...font, ...about }, shapes);
  }
  let shownWidth;
  const fit = () => holder.replaceChildren(board((shownWidth = holder.clientWidth || width)));
  const refit = () => holder.clientWidth && holder.clientWidth !== shownWidth && fit();
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(holder);

  return (lines, progress) => {
    fit();
    caption.replaceChildren(...lines.map((words) => element("p", {}, words)));
    model.set("frame", structuredClone(progress));
    model.save_changes();
    keep(async () => ({ src: await photograph(board(width)), caption: caption.innerHTML }));
  };
}

async function photograph(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  await image.decode();
  const canvas = element("canvas", { width: image.width, height: image.height });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  context.fillRect(0, 0, image.width, image.height);
  context.drawImage(image, 0, 0);
  return canvas.toDataURL();
}
