// Plays the recordings that frames.py makes, in the book and in a deck.
// A recording arrives as a script that calls playWidget, so a page works from a file as well.

const NEARBY = 12; // stops on either side of a slider whose pictures are fetched ahead

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function playWidget(name, recording) {
  const box = document.querySelector(`[data-widget="${CSS.escape(name)}"]`);
  const { kind, script = "", style } = recording;
  document.head.prepend(element("style", {}, style));
  // The view is the widget's own module, the one that JupyterLab runs.
  const view = await import(`data:text/javascript;charset=utf-8,${encodeURIComponent(script)}`);
  await { frames: playFrames, game: playGame, still: askForKernel }[kind](box, recording, view);
  box.dataset.playing = kind;
}

async function playFrames(box, { spec, frames, start, addresses }, view) {
  const sizes = spec.controls.map(({ labels }) => labels.length);
  const strides = sizes.map((_, i) => sizes.slice(i + 1).reduce((a, b) => a * b, 1));
  const stopOf = (number, i) => Math.floor(number / strides[i]) % sizes[i];
  const fetched = new Map();
  let current = start;

  // Resolves to the address of a frame's picture once that has arrived, or to null.
  function fetchPicture(number) {
    const src = (box.dataset.folder ?? "") + addresses[frames[number][0]];
    if (!fetched.has(src)) {
      const image = element("img", { src });
      const arrival = new Promise((resolve) => {
        image.onload = () => resolve(src);
        image.onerror = () => resolve(fetched.delete(src) && null);
      });
      fetched.set(src, { image, arrival });
    }
    return fetched.get(src).arrival;
  }

  function fetchNearby() {
    if (!box.dataset.folder) return; // a deck holds its pictures
    sizes.forEach((size, i) => {
      const stop = stopOf(current, i);
      for (let to = Math.max(stop - NEARBY, 0); to < Math.min(stop + NEARBY + 1, size); to++) {
        fetchPicture(current + (to - stop) * strides[i]);
      }
    });
    for (const next of frames[current][2]) fetchPicture(next ?? current);
  }

  async function frame(number) {
    const [, caption, moves] = frames[(current = number)];
    const src = await fetchPicture(number);
    return {
      src: src ?? "",
      caption: src ? caption : "<p>This picture did not load. Move the slider to try again.</p>",
      at: Object.fromEntries(spec.controls.map(({ name }, i) => [name, stopOf(number, i)])),
      typed: {},
      disabled: spec.buttons.filter((_, i) => moves[i] === null),
    };
  }

  function ask({ at, press }) {
    const number = spec.controls.reduce((sum, { name }, i) => sum + at[name] * strides[i], 0);
    clearTimeout(ask.pause);
    ask.pause = setTimeout(fetchNearby, 100);
    return frame(frames[number][2][spec.buttons.indexOf(press)] ?? number);
  }

  view.explorer(box, spec, ask, await frame(start));
  box.addEventListener("pointerenter", fetchNearby);
  box.addEventListener("focusin", fetchNearby);
}

function playGame(box, { state }, view) {
  const ignore = () => {};
  const model = { get: (key) => state[key], set: (key, value) => (state[key] = value) };
  Object.assign(model, { on: ignore, off: ignore, save_changes: ignore, send: ignore });
  return view.default.render({ model, el: box });
}

function askForKernel(box, { reason, caption }) {
  const note = `This one needs Python. ${reason} To use it, install the course and open this lesson.`;
  box.replaceChildren(
    element(
      "div",
      { className: "banditlab-widget" },
      element("p", { className: "kernel-note" }, note),
      element("div", { className: "banditlab-picture" }, ...box.querySelectorAll("img")),
      element("div", { className: "banditlab-caption", innerHTML: caption }),
    ),
  );
}

// In the book, a recording is fetched when its widget comes near the screen.
addEventListener("DOMContentLoaded", () => {
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        watcher.unobserve(target);
        document.head.append(element("script", { src: `${target.dataset.folder}recording.js` }));
      }
    },
    { rootMargin: "800px" },
  );
  document.querySelectorAll("[data-widget][data-folder]").forEach((box) => watcher.observe(box));
});
