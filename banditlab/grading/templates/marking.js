// The marking page. Actions take turns in one queue, so that a fast typist's keys reach the
// student they were meant for, and the page never moves on from a mark that is not saved.

const element = (id) => document.getElementById(id);
const boxes = () => [...element("rubric").querySelectorAll("input")];
const ticked = () => boxes().flatMap((box, place) => (box.checked ? [place] : []));

let questions, question, answer;
let unsaved = false;
let waiting = 0;
let boxWanted = false; // until the box has the focus, letters are kept for it and are no commands
let turn = Promise.resolve();

async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body), keepalive: true };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("banditlab mark is not running. Start it again, and open its new address.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

function say(text, failed = false) {
  element("saved").textContent = text;
  element("saved").classList.toggle("failed", failed);
}

function inTurn(action) {
  document.body.ariaBusy = ++waiting > 0;
  turn = turn
    .then(action)
    .catch((error) => say(`${unsaved ? "Not saved. " : ""}${error.message}`, true))
    .finally(() => (document.body.ariaBusy = --waiting > 0));
}

function nameOf(student) {
  return element("anonymous").checked ? `Student ${student.number}` : student.name;
}

function drawLists() {
  const left = (each) => each.students.filter((student) => student.waits).length;
  const state = (student) =>
    student.status === "marked" ? `${student.points} of ${question.points}` : student.status;
  element("questions").replaceChildren(
    ...questions.map((each) => new Option(`${each.id} ${each.title}`, each.id)),
  );
  element("students").replaceChildren(
    ...question.students.map((each) => new Option(`${nameOf(each)}: ${state(each)}`, each.number)),
  );
  element("questions").value = question.id;
  element("students").value = answer.number;
  element("who").textContent = nameOf(answer);
  const all = questions.reduce((sum, each) => sum + left(each), 0);
  const elsewhere = all > left(question) ? `, ${all} in all` : "";
  element("progress").textContent = all ? `${left(question)} to mark${elsewhere}` : "All marked";
  document.body.classList.toggle("anonymous", element("anonymous").checked);
  const place = { question: question.id, student: answer.number };
  if (element("anonymous").checked) place.anonymous = 1;
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
}

function drawQuestion() {
  element("statement").innerHTML = question.statement;
  element("model").innerHTML = question.model;
  element("out-of").textContent = question.points;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const steps = Object.entries(question.rubric).map(([step, points], place) => {
    const label = make("label", { className: "step" });
    label.append(
      make("input", { type: "checkbox", onchange: () => inTurn(() => tick(ticked())) }),
      make("kbd", { textContent: place + 1 }),
      make("span", { textContent: step }),
      make("span", { textContent: `+${points}`, className: "number quiet" }),
    );
    return label;
  });
  element("rubric").replaceChildren(...steps);
}

function take(latest) {
  if (latest.html !== answer?.html) element("answer").innerHTML = latest.html;
  answer = latest;
  const { status, points, waits } = latest;
  const listed = question.students.find((student) => student.number === latest.number);
  Object.assign(listed, { status, points, waits });
  drawLists();
}

function drawMark() {
  boxes().forEach((box, place) => (box.checked = answer.ticks.includes(place)));
  element("points").value = answer.points ?? "";
  element("comment").value = answer.comment;
}

async function show(next, student) {
  await save();
  const asked = new URLSearchParams({ question: next.id, student: student.number });
  const latest = await ask(`answer?${asked}`);
  if (next !== question) {
    question = next;
    drawQuestion();
  }
  take(latest);
  drawMark();
  element("notebook").href = `notebook?student=${student.number}`;
  say("");
  document.activeElement.blur();
  if (element("who").getBoundingClientRect().top < 0) element("who").scrollIntoView();
}

async function save() {
  if (!unsaved) return;
  const typed = element("points").value.trim().replace(",", ".");
  if (!/^(\d+\.?\d*|\.\d+)?$/.test(typed) || Number(typed) > question.points) {
    throw new Error(`The points must be a number from 0 to ${question.points}.`);
  }
  unsaved = false;
  try {
    const latest = await ask("mark", {
      question: question.id,
      student: answer.number,
      text: answer.text,
      replaces: answer.replaces,
      points: typed === "" ? null : Number(typed),
      ticks: ticked(),
      comment: element("comment").value,
    });
    take(latest);
  } catch (error) {
    unsaved = true;
    throw error;
  }
  say("Saved");
}

// Ticking sets the points to the ticked steps' sum. With null, the proof is unmarked again.
function tick(places) {
  boxes().forEach((box, place) => (box.checked = places?.includes(place) ?? false));
  const worth = Object.values(question.rubric);
  const sum = places?.reduce((total, place) => total + worth[place], 0);
  element("points").value = places ? Number(sum.toFixed(2)) : "";
  unsaved = true;
  return save();
}

function toggle(place) {
  if (place >= boxes().length) return;
  boxes()[place].checked = !boxes()[place].checked;
  return tick(ticked());
}

function route() {
  const stops = questions.flatMap((each) => each.students.map((student) => [each, student]));
  const isHere = ([each, student]) => each === question && student.number === answer.number;
  return [stops, stops.findIndex(isHere)];
}

function step(by) {
  const [stops, here] = route();
  return stops[here + by] ? show(...stops[here + by]) : save();
}

async function nextUnmarked() {
  await save();
  const [stops, here] = route();
  const next = [...stops.slice(here + 1), ...stops].find(([, student]) => student.waits);
  if (next) return show(...next);
  document.activeElement.blur();
  say("Everything here is marked. Publish, or press Ctrl-C in the terminal.");
}

async function publish() {
  await save();
  say("Publishing…");
  const { unmarked } = await ask("publish", {});
  say(`Published. Unmarked in the whole class: ${unmarked}.`);
}

const buttons = {
  all: () => tick([...boxes().keys()]),
  none: () => tick([]),
  clear: () => tick(null),
  back: () => step(-1),
  forward: () => step(1),
  unmarked: nextUnmarked,
  publish,
};
const keys = {
  a: buttons.all,
  0: buttons.none,
  u: buttons.clear,
  ArrowLeft: buttons.back,
  ArrowRight: buttons.forward,
  Enter: nextUnmarked,
  c: () => element("comment").focus(),
  p: () => element("points").select(),
  h: () => element("anonymous").click(),
  w: () => element("notebook").click(),
};
for (let digit = 1; digit <= 9; digit++) keys[digit] = () => toggle(digit - 1);

for (const [id, action] of Object.entries(buttons)) {
  element(id).onclick = (event) => {
    if (event.detail) element(id).blur(); // or Enter would press it again
    inTurn(action);
  };
}
for (const id of ["points", "comment"]) {
  let pause;
  element(id).oninput = () => {
    unsaved = true;
    clearTimeout(pause);
    pause = setTimeout(() => inTurn(save), 300);
  };
  element(id).onchange = () => inTurn(save);
}
element("anonymous").onchange = drawLists;
element("questions").onchange = ({ target: { value } }) => {
  const next = questions.find((each) => each.id === value);
  inTurn(() => show(next, next.students.find((student) => student.waits) ?? next.students[0]));
};
element("students").onchange = ({ target: { value } }) => {
  inTurn(() => show(question, question.students.find((each) => each.number === Number(value))));
};

document.onkeydown = (event) => {
  const { key, target } = event;
  const typing = target.matches("textarea, select, #points");
  if (typing && key === "Escape") return target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (boxWanted && key.length === 1) {
    event.preventDefault();
    return inTurn(() => document.execCommand("insertText", false, key));
  }
  if (!keys[key]) return;
  if (key === "Enter" ? event.shiftKey || target.matches("button, a, summary, select") : typing) return;
  event.preventDefault();
  if (typing) target.blur();
  inTurn(keys[key]);
  if (key === "c" || key === "p") {
    boxWanted = true;
    inTurn(() => (boxWanted = false));
  }
};
window.onbeforeunload = (event) => {
  if (!unsaved && !(waiting && answer)) return;
  inTurn(save);
  event.preventDefault();
};

inTurn(async () => {
  questions = (await ask("queue")).filter((each) => each.students.length);
  if (!questions.length) return say("This share has no students.");
  const place = new URLSearchParams(location.hash.slice(1));
  element("anonymous").checked = place.has("anonymous");
  const stops = questions.flatMap((each) => each.students.map((student) => [each, student]));
  const before = ([each, student]) =>
    each.id === place.get("question") && student.number === Number(place.get("student"));
  await show(...(stops.find(before) ?? stops.find(([, student]) => student.waits) ?? stops[0]));
});
