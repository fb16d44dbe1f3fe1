// Lesson 9's game: name the world that a running sample mean comes from.
import { control } from "./controls.js";
import { button, shape, written } from "./elements.js";
import { GREY, INK, firstDeal, gameTable, label, line } from "./table.js";

// What has been seen cannot be unseen: within a deal, `seen` never falls. The best possible player
// is credited with its chance of being right on just those pulls, so no way of stopping beats it.
export class Worlds {
  constructor(spec, progress) {
    this.spec = spec;
    this.progress = progress ?? { deal: firstDeal(spec), wish: spec.start, seen: spec.start, guesses: [] };
  }

  get deal() {
    return this.spec.deals[this.progress.deal % this.spec.deals.length];
  }

  look(index) {
    Object.assign(this.progress, { wish: index, seen: Math.max(this.progress.seen, index) });
  }

  guess(said) {
    const { progress, deal } = this;
    progress.guesses.push({ said, truth: deal.world, best: deal.best[progress.seen] });
    Object.assign(progress, { deal: progress.deal + 1, seen: progress.wish });
  }

  get path() {
    const n = this.spec.stops[this.progress.seen];
    return this.spec.pulls.filter((pulls) => pulls <= n).map((pulls, i) => [pulls, this.deal.means[i] / 1000]);
  }

  get caption() {
    const { guesses, wish, seen } = this.progress;
    const [n, mean] = this.path.at(-1);
    const later = wish < seen ? ` You have seen these, so the next world is the first with ${this.spec.stops[wish]}.` : "";
    const question = `After ${written(n)} pulls the sample mean is ${mean.toFixed(3)}.${later} Which world is this?`;
    if (!guesses.length) return [question];
    const { said, truth } = guesses.at(-1);
    const right = guesses.filter(({ said, truth }) => said === truth).length;
    const best = guesses.reduce((total, { best }) => total + best, 0);
    return [
      `${said === truth ? "Right" : "Wrong"}: that was world ${truth}. You have ${right} of ${guesses.length}. \
The best possible player, shown the same pulls, expects ${best.toFixed(1)}.`,
      `A new world has been dealt. ${question}`,
    ];
  }
}

function drawPath({ path, spec }, width) {
  const reach = Math.max(1, ...path.map(([, mean]) => Math.ceil(Math.abs(mean))));
  const x = (n) => 58 + ((width - 82) * Math.log(n)) / Math.log(spec.stops.at(-1));
  const y = (mean) => 150 - (115 * mean) / reach;
  const [middle, end] = [{ "text-anchor": "middle" }, { "text-anchor": "end" }];
  const [n, mean] = path.at(-1);
  const level = (v) => [line(58, y(v), width - 24, y(v), "#EAEAEA"), label(52, y(v) + 4, `${v}`.replace("-", "−"), end)];
  return [
    [-1, -0.5, 0, 0.5, 1].map((share) => level(share * reach)),
    [1, 10, 100, 1000].map((n) => [line(x(n), 35, x(n), 269, "#EAEAEA"), label(x(n), 282, written(n), middle)]),
    line(58, 265, width - 24, 265, GREY),
    label(x(32), 300, "pulls of arm 1", middle),
    label(-150, 14, "sample mean so far", { ...middle, transform: "rotate(-90)" }),
    spec.worlds.map(([name, mean, colour], i) => [
      line(58, y(mean), width - 24, y(mean), colour, { "stroke-width": 2 }),
      line(58 + 140 * i, 14, 78 + 140 * i, 14, colour, { "stroke-width": 2 }),
      label(82 + 140 * i, 18, `true mean in ${name}`),
    ]),
    shape("polyline", { points: path.map(([n, m]) => [x(n), y(m)]).join(" "), fill: "none", stroke: INK, "stroke-width": 2 }),
    shape("circle", { cx: x(n), cy: y(mean), r: 4, fill: INK }),
  ];
}

export default {
  render({ model, el }) {
    const spec = model.get("spec");
    const game = new Worlds(spec, structuredClone(model.get("frame")));
    const after = (move) => () => {
      move();
      show(game.caption, game.progress);
    };
    const pulls = control(spec.control, true, after(() => game.look(pulls.index)));
    pulls.show(game.progress.wish);
    const show = gameTable(model, el, {
      controls: [pulls.node],
      buttons: spec.worlds.map(([name]) => button(`It is world ${name}`, after(() => game.guess(name)))),
      draw: (width) => [308, drawPath(game, width)],
    });
    show(game.caption, game.progress);
  },
};
