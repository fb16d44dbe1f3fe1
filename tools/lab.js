// The half of lab.py that runs inside the JupyterLab page.
window.lab = {
  panel: null,
  sawProgress: false, // whether the kernel has shown a progress bar
  pending: new Set(), // messages to the kernel that it has not finished with
  complaints: [], // errors and warnings from the kernel, which a callback's cell would not show

  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  all: (selector, root = lab.panel.node) => [...root.querySelectorAll(selector)],

  async until(ready) {
    while (!ready()) await lab.sleep(40);
  },

  within(seconds, name, args) {
    const late = lab.sleep(1000 * seconds).then(() => {
      throw new Error(`${name} took over ${seconds} s`);
    });
    return Promise.race([lab[name](...args), late]);
  },

  async start() {
    await jupyterapp.restored;
    const still = "* { animation: none !important; transition: none !important }";
    document.head.append(Object.assign(document.createElement("style"), { textContent: still }));
    await lab.until(() => !document.querySelector("#jupyterlab-splash"));
  },

  async clearTheDesk() {
    jupyterapp.shell.collapseLeft();
  },

  async open(path) {
    const options = { path, factory: "Notebook", kernel: { name: "python3" } };
    lab.panel = await jupyterapp.commands.execute("docmanager:open", options);
    await lab.panel.context.ready;
    await lab.panel.sessionContext.ready;
    const kernel = lab.panel.sessionContext.session.kernel;
    await kernel.info;
    lab.pending.clear();
    lab.complaints = [];
    kernel.anyMessage.connect((_, { msg, direction }) => {
      const [type, content] = [msg.header.msg_type, msg.content];
      if (direction === "send" && type === "comm_msg") lab.pending.add(msg.header.msg_id);
      if (content.execution_state === "idle") lab.pending.delete(msg.parent_header.msg_id);
      if (/\d+%\|/.test(content.data?.["text/plain"] ?? "")) lab.sawProgress = true;
      if (type === "error") lab.complaints.push(`${content.ename}: ${content.evalue}`);
      // JupyterLab asks a new kernel for its widgets, and is told that there is "No such comm".
      const warning = content.name === "stderr" && !content.text.startsWith("No such comm");
      if (type === "stream" && warning) lab.complaints.push(content.text);
    });
  },

  async close() {
    await lab.panel.sessionContext.shutdown();
    lab.panel.context.model.dirty = false;
    lab.panel.dispose();
  },

  // Run every cell, and return how many widgets the notebook shows.
  async runAll() {
    await jupyterapp.commands.execute("notebook:run-all-cells");
    return lab.ranAll();
  },

  async ranAll() {
    const code = [...lab.panel.model.cells].filter((cell) => cell.type === "code");
    await lab.sleep(200);
    await lab.until(() => code.every((cell) => cell.executionState !== "running"));
    const outputs = lab.panel.model.toJSON().cells.flatMap((cell) => cell.outputs ?? []);
    const widgets = outputs.filter(({ data }) => data?.["text/html"]?.includes("banditlab-still")).length;
    await lab.until(() => lab.all(".banditlab-widget [role=status]").length >= widgets);
    return widgets;
  },

  // A slider sends a held-back position just after the kernel falls idle, so look twice.
  async settle() {
    do {
      await lab.until(() => !lab.pending.size);
      await lab.sleep(60);
    } while (lab.pending.size);
  },

  async look(widget) {
    await lab.settle();
    const images = lab.all("img, svg", widget);
    if (images.length !== 1) throw new Error(`a widget shows ${images.length} pictures`);
    await images[0].decode?.();
    return [await lab.digest(images[0].src ?? images[0].outerHTML), widget.querySelector("[role=status]").textContent];
  },

  async digest(text) {
    return new Uint32Array(await crypto.subtle.digest("SHA-1", new TextEncoder().encode(text))).join();
  },

  // List the stills that a reader can see, each as `look` gives a live widget.
  async stills() {
    const shown = lab.all(".banditlab-still").filter((still) => still.checkVisibility());
    const look = async (still) => [
      await lab.digest(still.querySelector("img").src),
      still.querySelector(".banditlab-caption").textContent,
    ];
    return Promise.all(shown.map(look));
  },

  // Wait until a saved notebook is shown as it will stay, and say whether its outputs are trusted.
  async restored() {
    for (const [index, cell] of lab.panel.content.widgets.entries()) {
      if (!JSON.stringify(cell.model.toJSON()).includes("banditlab-still")) continue;
      await lab.panel.content.scrollToItem(index); // a cell is rendered only once it is near
      await lab.until(() => cell.node.querySelector(".banditlab-still"));
    }
    await lab.until(() => !lab.panel.node.textContent.includes("Loading widget"));
    return [...lab.panel.model.cells].every((cell) => cell.type !== "code" || cell.trusted);
  },

  async save() {
    await lab.sleep(1000); // a still is brought up to date after a pause
    await jupyterapp.commands.execute("docmanager:save");
  },

  // Hide every other cell, so that the browser has little to lay out after each move.
  async isolate(widget) {
    for (const cell of lab.all(".jp-Cell")) {
      cell.style.contentVisibility = cell.contains(widget) ? "visible" : "hidden";
    }
  },

  // Bring an element into view, and return the point at its centre.
  async aim(element) {
    element.scrollIntoViewIfNeeded();
    const box = element.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  },

  // Return the point of a slider's handle, and the left end and the length of its travel.
  async track(slider) {
    const [, y] = await lab.aim(slider);
    const box = slider.getBoundingClientRect();
    const [left, width] = [box.x + 8, box.width - 16];
    return [left + (width * slider.valueAsNumber) / slider.max, y, left, width];
  },

  async errors() {
    return [...lab.complaints, ...lab.all(".banditlab-error").map((node) => node.textContent)];
  },

  // List TeX that shows as source or as an error, once MathJax has stopped making progress.
  async unrenderedMaths() {
    const find = () =>
      lab.all(".jp-MarkdownCell .jp-RenderedMarkdown").flatMap((cell) => {
        const broken = lab.all("mjx-merror, mjx-mtext[style*='red']", cell);
        const prose = cell.cloneNode(true);
        lab.all("mjx-container, code, pre", prose).forEach((node) => node.remove());
        const source = prose.textContent.match(/\$[^\s\d][^$]*\$|\$\$|\\[a-zA-Z]{2,}/g) ?? [];
        return [...source, ...broken.map((node) => node.closest("mjx-container").textContent)];
      });
    await lab.until(
      () => lab.all(".jp-MarkdownCell .jp-RenderedMarkdown").length >= lab.all(".jp-MarkdownCell").length,
    );
    let found = find();
    for (let still = 0; found.length && still < 40; still++) {
      await lab.sleep(250);
      const now = find();
      if (now.length < found.length) still = 0;
      found = now;
    }
    return found;
  },

  // Run code in a new last cell, and wait until the page holds `count` matches of `selector`.
  async runNewCell(source, selector, count) {
    await jupyterapp.commands.execute("notebook:insert-cell-below");
    lab.panel.content.activeCell.model.sharedModel.setSource(source);
    await jupyterapp.commands.execute("notebook:run-cell");
    await lab.until(() => lab.complaints.length || lab.all(selector).length >= count);
  },

  // Move a slider by arrow keys, turning at its ends, and list the milliseconds until `root` has
  // each new picture ready to paint. Moves that leave the picture as it was are left out.
  async timeMoves(root, slider, moves) {
    await lab.aim(root);
    const handle = slider.querySelector(".noUi-handle"); // the sliders of plain ipywidgets
    const native = { now: "value", min: "min", max: "max" };
    const at = (name) => Number(handle ? handle.getAttribute(`aria-value${name}`) : slider[native[name]]);
    const times = [];
    let end = null;
    const press = async (key) => {
      end = null;
      const start = performance.now();
      if (handle) handle.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      else {
        slider.stepUp(key === "ArrowRight" ? 1 : -1);
        slider.dispatchEvent(new Event("input"));
      }
      await lab.settle();
      for (let tries = 0; end === null && tries < 10; tries++) await lab.sleep(50);
      if (end !== null) times.push(end - start);
    };
    const loaded = ({ target }) => target.decode().then(() => (end ??= performance.now()), () => {});
    root.addEventListener("load", loaded, true);
    const home = at("now");
    let key = "ArrowRight";
    for (let move = 0; move < moves; move++) {
      if (at("now") === at("max")) key = "ArrowLeft";
      if (at("now") === at("min")) key = "ArrowRight";
      await press(key);
    }
    while (at("now") !== home) await press(at("now") > home ? "ArrowLeft" : "ArrowRight");
    root.removeEventListener("load", loaded, true);
    return times;
  },
};
