// An exercise's page: hints one at a time, and a check of each answer that is a plain value.

function stageHints(help) {
  const list = help.querySelector(".hints");
  const hints = [...list.children];
  const button = element("button", { type: "button" });
  const label = () => {
    button.textContent = `Hint ${list.children.length + 1} of ${hints.length}`;
    button.hidden = list.children.length === hints.length;
  };
  list.replaceChildren();
  list.hidden = false;
  button.onclick = () => {
    list.append(hints[list.children.length]);
    label();
  };
  label();
  help.querySelector(":scope > p").prepend(button);
}

// Read a number, a fraction or a percentage. Only a comma that marks thousands is dropped.
function readNumber(text) {
  const plain = text.replace("−", "-").replaceAll(/[\s_]/g, "");
  const digits = String.raw`[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d*)?(?:e[-+]?\d+)?`;
  const [, top, bottom = "1", percent] = plain.match(`^(${digits})(?:/(${digits}))?(%)?$`) ?? [];
  if (top === undefined) return NaN;
  return top.replaceAll(",", "") / bottom.replaceAll(",", "") / (percent ? 100 : 1);
}

// Read what was typed as a value of the same form as `like`, or return undefined.
function readLike(text, like) {
  if (Array.isArray(like)) {
    const inner = text.trim().replaceAll(/^[[(]|,?\s*[\])]$/g, "").trim();
    const splits = [/\s*;\s*|,\s+/, /\s*,\s*/, /\s+/].map((gap) => inner.split(gap));
    const items = splits.find((split) => split.length === like.length);
    const values = items?.map((item, i) => readLike(item, like[i]));
    return values?.includes(undefined) ? undefined : values;
  }
  const words = text.trim().replace(/^(["'])(.*)\1$/, "$2").toLowerCase();
  if (typeof like === "string") return words;
  if (typeof like === "boolean") return { true: true, false: false }[words];
  const number = readNumber(words);
  return Number.isFinite(number) ? number : undefined;
}

// As banditlab.checks.values.same.
function same(got, expected, key) {
  if (Array.isArray(expected)) {
    return got.length === expected.length && expected.every((item, i) => same(got[i], item, key));
  }
  if (typeof expected === "string") return got === expected.toLowerCase();
  const largest = Math.max(Math.abs(got), Math.abs(expected));
  return Math.abs(got - expected) <= Math.max(key.rtol * largest, key.atol);
}

function diagnose(text, key) {
  const got = readLike(text, key.expected);
  if (got === undefined) {
    return Array.isArray(key.expected)
      ? `Type ${key.expected.length} values, with a comma and a space between them.`
      : "Type a single number, such as 1250, 0.35 or 2/3.";
  }
  if (same(got, key.expected, key)) return null;
  const mistake = Object.entries(key.mistakes).find(([, value]) => same(got, value, key));
  if (mistake) return mistake[0];
  const close = typeof got === "number" && same(got, key.expected, { rtol: 0.01, atol: 0 });
  return close ? "That is close. Check your rounding." : "That is not the right answer.";
}

for (const help of document.querySelectorAll(".exercise-help")) stageHints(help);
for (const form of document.querySelectorAll(".exercise-help form")) {
  const [input, status] = [form.querySelector("input"), form.querySelector("p")];
  input.oninput = () => (status.textContent = "");
  form.onsubmit = (event) => {
    event.preventDefault();
    const objection = diagnose(input.value, JSON.parse(form.dataset.key));
    status.textContent = objection ?? "Right.";
    status.className = objection ? "wrong" : "right";
  };
}
