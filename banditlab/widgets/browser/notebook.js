// What a live view does to the notebook around it. On any other page, it does nothing.
import { element } from "./elements.js";

const VIEW = "application/vnd.jupyter.widget-view+json";
const PAUSE = 300; // milliseconds without a change, so that a drag is not slowed

// Hide a widget's still while the live view shows, and keep it up to date for the next save.
// Returns a function to call at each change, with one that gives { src, caption, settings }.
export function keepStill(model, el) {
  // widget.css does this for JupyterLab, by the outputs' order. Other notebooks nest them otherwise.
  const twin = `.banditlab-still:has(img[alt="${CSS.escape(model.get("spec").alt)}"])`;
  el.append(element("style", {}, `${twin}:not(.jp-OutputArea *) { display: none }`));
  let timer;
  return (frame) => {
    clearTimeout(timer);
    timer = setTimeout(async () => stillOf(model) && rewrite(await frame(), stillOf(model)), PAUSE);
  };
}

// Run All leaves the reader at the foot of a notebook. Bring them back to this widget.
export function comeIntoView(model, el) {
  if (!model.widget_manager?.context) return;
  const scroll = (tries) =>
    el.isConnected ? el.scrollIntoView({ block: "center" }) : tries && setTimeout(scroll, PAUSE, tries - 1);
  setTimeout(scroll, PAUSE, 20);
}

// JupyterLab and Jupyter Notebook give a widget the open document. Elsewhere there is none.
function stillOf(model) {
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    for (let i = 0; i + 1 < (outputs?.length ?? 0); i++) {
      if (outputs.get(i).data[VIEW]?.model_id === model.get("key")) return { outputs, index: i + 1 };
    }
  }
}

function rewrite({ src, caption, settings }, still) {
  const output = still?.outputs.get(still.index).toJSON();
  const page = element("template");
  page.innerHTML = output?.data?.["text/html"] ?? "";
  const part = (selector) => page.content.querySelector(`.banditlab-still ${selector}`);
  if (!part("img")) return;
  const before = page.innerHTML;
  part("img").src = src;
  part(".banditlab-caption").innerHTML = caption;
  if (settings) part(".banditlab-settings").textContent = settings;
  if (page.innerHTML === before) return;
  const data = { ...output.data, "text/html": page.innerHTML, "image/png": src.split(",")[1] };
  still.outputs.set(still.index, { ...output, data });
}
