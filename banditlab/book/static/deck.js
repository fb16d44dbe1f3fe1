// Moves through a deck, counts votes, and shows the speaker's notes.

const slides = [...document.querySelectorAll(".slide")];
const notes = document.getElementById("notes");
let current = 0;
let speaker = null;

function layOut() {
  const room = innerHeight - (notes.hidden ? 0 : notes.offsetHeight);
  const scale = Math.min(innerWidth / 1280, room / 720);
  const [x, y] = [(innerWidth - 1280 * scale) / 2, (room - 720 * scale) / 2];
  document.querySelector("main").style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
}

// Shrink a formula that is too wide, and then the text until the slide holds all of it.
function fit(slide) {
  const body = slide.querySelector(".body");
  body.style.fontSize = "";
  for (const box of body.querySelectorAll("div.formula, pre")) {
    box.style = "";
    const size = parseFloat(getComputedStyle(box).fontSize);
    const room = box.clientWidth / box.scrollWidth;
    const wraps = box.matches("pre") && room < 0.8;
    if (room < 1) box.style.fontSize = `${((wraps ? 0.8 : 0.96 * room) * size) / 28}em`;
    if (wraps) box.style.whiteSpace = "pre-wrap";
  }
  for (let size = 27; size >= 14 && body.scrollHeight > body.clientHeight + 1; size--) {
    body.style.fontSize = `${size}px`;
  }
}

function show(index) {
  current = Math.max(0, Math.min(index, slides.length - 1));
  slides.forEach((slide, i) => slide.classList.toggle("current", i === current));
  history.replaceState(null, "", `#${current + 1}`);
  fit(slides[current]);
  const next = slides[current + 1];
  const coming = next ? `Next: ${next.querySelector("h1").innerHTML} (${next.classList[1]})` : "The end";
  notes.innerHTML = `${slides[current].querySelector("aside").innerHTML}<p><em>${coming}</em></p>`;
  if (speaker && !speaker.closed) {
    const heading = slides[current].querySelector("h1").innerHTML;
    speaker.document.body.innerHTML = `<h2>${current + 1}. ${heading}</h2>${notes.innerHTML}`;
  }
}

// A vote takes two steps: the question, and then its answer.
function step(by) {
  const { classList } = slides[current];
  if (slides[current].matches(".vote:has(.answer)") && classList.contains("revealed") !== by > 0) {
    classList.toggle("revealed");
  } else {
    show(current + by);
  }
}

function count(choice, by) {
  const output = choice?.querySelector("output");
  if (output) output.value = Math.max(0, Number(output.value) + by) || "";
}

function openSpeakersWindow() {
  speaker = open("", "notes", "width=720,height=640");
  if (!speaker) return; // pop-ups are blocked; N still shows the notes
  speaker.document.title = "Speaker's notes";
  speaker.document.head.append(document.querySelector("style").cloneNode(true));
  speaker.document.body.className = "speaker";
  speaker.onkeydown = press;
  show(current);
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // A focused control keeps the keys that work it. A clicker's Page Up and Page Down always move.
  if (event.target.matches("input") && !event.key.startsWith("Page") && event.key.length > 1) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === " " && event.target.matches("[data-widget] button")) return;
  const digit = event.code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1];
  const choice = digit && slides[current].querySelectorAll(".choices button")[digit - 1];
  const [forward, back] = [() => step(1), () => step(-1)];
  const action = choice
    ? () => count(choice, event.shiftKey ? -1 : 1)
    : {
        arrowright: forward, arrowdown: forward, pagedown: forward, " ": forward,
        arrowleft: back, arrowup: back, pageup: back,
        home: () => show(0),
        end: () => show(slides.length),
        n: () => { notes.hidden = !notes.hidden; layOut(); },
        s: openSpeakersWindow,
        f: () => document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
      }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

const showAddressed = () => show((parseInt(location.hash.slice(1)) || 1) - 1);

for (const choice of document.querySelectorAll(".choices button")) {
  choice.onclick = (event) => count(choice, event.shiftKey ? -1 : 1);
}
document.getElementById("back").onclick = () => step(-1);
document.getElementById("forward").onclick = () => step(1);
addEventListener("keydown", press);
addEventListener("resize", layOut);
addEventListener("hashchange", showAddressed);
addEventListener("beforeprint", () => {
  document.body.classList.add("printing");
  slides.forEach(fit);
});
addEventListener("afterprint", () => document.body.classList.remove("printing"));
document.fonts.load('1em "STIX Two Math"').then(() => fit(slides[current]));
layOut();
showAddressed();
