// A slider with a spoken name and value, and a box beside it in which to type a number.
import { element, written } from "./elements.js";

// Read "80,000", "0.03" or "1e6". A comma that marks no thousands is not guessed at.
export function readNumber(text) {
  const plain = text.replaceAll(/[\s_]/g, "").replace("−", "-");
  const found = plain.match(/^([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?)$/i);
  return found && /\d/.test(plain) ? Number(found[1].replaceAll(",", "")) : NaN;
}

// `spec` comes from Control.describe. Unless `exact`, a typed number moves to the nearest stop.
// The result holds the `index` of its stop, and the `typed` number if that is not the stop's own.
export function control(spec, exact, changed) {
  const { label, labels, numbers, span, whole, rule, slides } = spec;
  const range = element("input", { type: "range", max: labels.length - 1, "aria-label": label });
  const box = numbers
    ? element("input", { type: "text", "aria-label": `${label}: type ${rule}`, title: `Type ${rule}` })
    : element("span", { "aria-hidden": true });
  const refusal = element("span", { class: "banditlab-refusal", role: "alert" });
  const name = element("span", { "aria-hidden": true }, label);
  const node = element("div", { class: "banditlab-control" }, name, slides ? range : [], box, refusal);

  const self = {
    node,
    show(index, typed) {
      const text = typed === undefined ? labels[index] : written(typed);
      // An answer that changes nothing must not wipe out what is being typed.
      if (text !== range.ariaValueText) box[numbers ? "value" : "textContent"] = text;
      Object.assign(self, { index, typed });
      Object.assign(range, { value: index, ariaValueText: text });
    },
    disable(disabled) {
      range.disabled = box.disabled = disabled;
    },
  };

  range.addEventListener("input", () => {
    refusal.textContent = "";
    self.show(range.valueAsNumber);
    changed();
  });
  box.addEventListener("change", () => {
    const text = box.value;
    const number = readNumber(text);
    const allowed = span[0] <= number && number <= span[1] && (!whole || Number.isInteger(number));
    refusal.textContent = allowed ? "" : `“${text}” is not ${rule}.`;
    box.value = range.ariaValueText;
    if (!allowed) return;
    const distances = numbers.map((stop) => Math.abs(stop - number));
    const index = distances.indexOf(Math.min(...distances));
    self.show(index, exact && distances[index] ? number : undefined);
    changed();
  });
  return self;
}
