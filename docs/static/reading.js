// A lesson's page: Predict questions, figures that enlarge, and formulas that scroll.

// Each output that would give an answer away waits for the last question above it.
function askQuestions() {
  const waiting = new Map();
  let question;
  for (const node of document.querySelectorAll(".predict, .cell.tag_waits")) {
    if (node.matches(".predict")) waiting.set((question = node), []);
    else waiting.get(question).push(node);
  }
  for (const [question, cells] of waiting) {
    if (question.querySelector(".choices button")) askQuestion(question, cells);
  }
}

function askQuestion(question, cells) {
  const [choices, answer] = [question.querySelector(".choices"), question.querySelector("details")];
  const verdict = element("p", { className: "verdict", role: "status" }, "Pick one to go on.");
  const notices = cells.map((cell) => {
    const notice = element("button", { className: "wait-notice" }, "Make your prediction to see this ↑");
    notice.onclick = () => choices.firstChild.focus();
    cell.append(notice);
    return notice;
  });
  const hold = (held) => {
    answer.hidden = held;
    for (const cell of cells) cell.classList.toggle("waiting", held);
  };
  choices.hidden = false;
  choices.after(verdict);
  hold(true);

  for (const button of choices.children) {
    button.onclick = () => {
      if (question.classList.contains("picked")) return;
      question.classList.add("picked");
      for (const other of choices.children) {
        Object.assign(other, { ariaPressed: other === button, ariaDisabled: true });
      }
      notices.forEach((notice) => notice.remove());
      hold(false);
      answer.ontoggle = () => {
        question.classList.add("told");
        const right = "right" in button.dataset;
        verdict.textContent = right ? "You were right." : "Not this time.";
      };
      // Where a widget follows, the reader may rather find the answer with it.
      const playable = cells.some((cell) => cell.querySelector("[data-widget]"));
      if (playable) verdict.textContent = "Now try it below, or unfold the answer.";
      else answer.open = true;
    };
  }
}

function enlargeFigures() {
  const large = element("img");
  const close = element("button", { type: "button", autofocus: true }, "Close");
  const dialog = element("dialog", { className: "enlarged", onclick: () => dialog.close() }, close, large);
  document.body.append(dialog);
  const enlarge = ({ target }) => {
    if (!target.matches("img") || target.closest("a")) return;
    Object.assign(large, { src: target.src, alt: target.alt });
    dialog.showModal();
  };
  const article = document.querySelector("article");
  article.addEventListener("click", enlarge);
  article.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("img")) return;
    event.preventDefault(); // or the same key press would work the Close button
    enlarge(event);
  });
  for (const image of article.querySelectorAll("img")) {
    Object.assign(image, { tabIndex: 0, title: "Enlarge" });
  }
}

// A formula that is a little too wide is set smaller. One that is much too wide says that it scrolls.
function fitFormulas() {
  const boxes = [...document.querySelectorAll("article .formula")];
  const fit = () => {
    for (const box of boxes) Object.assign(box, { style: "", className: "formula" });
    const rooms = boxes.map((box) => {
      const width = box.firstChild.getBoundingClientRect().width;
      const block = box.closest("div, p, li, td, th, h1, h2, h3");
      return width ? block.clientWidth / width : 1;
    });
    boxes.forEach((box, i) => {
      if (rooms[i] >= 1 || box.closest("td, th")) return;
      box.style.fontSize = `${Math.max(0.97 * rooms[i], 0.8)}em`;
      if (0.97 * rooms[i] < 0.8) Object.assign(box, { className: "formula scrolls", tabIndex: 0 });
    });
  };
  let width;
  new ResizeObserver(([{ contentRect }]) => {
    if (width !== (width = contentRect.width)) requestAnimationFrame(fit);
  }).observe(document.querySelector("article"));
  document.fonts.addEventListener("loadingdone", fit);
  document.addEventListener("toggle", fit, true);
}

if (document.querySelector("article")) {
  askQuestions();
  enlargeFigures();
  fitFormulas();
}
