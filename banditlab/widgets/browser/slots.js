// The opening game: three arms with hidden means, pulled one at a time or in batches.
import { control } from "./controls.js";
import { button, shape } from "./elements.js";
import { comeIntoView } from "./notebook.js";
import { GREY, INK, firstDeal, gameTable, label, line } from "./table.js";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const armsOf = (plan) => plan.flatMap((pulls, arm) => Array(pulls).fill(arm));

// One game so far. `batches` lists the pulls that each batch gave to each arm.
export class Slots {
  constructor(spec, { deal, batches }) {
    Object.assign(this, { spec, ...spec.deals[deal % spec.deals.length] });
    this.arms = batches.flatMap(armsOf);
    this.pulls = this.means.map(() => 0);
    this.paid = this.arms.map((arm) => Number(this.rewards[arm][this.pulls[arm]++]));
    this.ends = batches.map((_, m) => sum(batches.slice(0, m + 1).flat()));
    this.left = spec.horizon - this.arms.length;
    this.best = this.gaps.indexOf(0);
    this.regret = Math.round(100 * sum(this.arms.map((arm) => this.gaps[arm]))) / 100;
  }

  // Scale a plan to the pulls left, if it asks for more or the batch is the last.
  fit(wishes) {
    const total = sum(wishes);
    if (!total || (total <= this.left && this.ends.length + 1 !== this.spec.batches)) return wishes;
    const upTo = (arm) => Math.floor((sum(wishes.slice(0, arm)) * this.left) / total);
    return wishes.map((_, arm) => upTo(arm + 1) - upTo(arm));
  }

  get ranking() {
    const scores = [this.regret, ...this.rivals];
    const players = this.spec.players.map(([name, colour], i) => ({ name, colour, regret: scores[i] }));
    return players.sort((one, other) => one.regret - other.regret);
  }

  caption(plan) {
    const { arms, paid, left, best, ranking, spec } = this;
    if (!left) {
      const place = ranking.findIndex(({ name }) => name === "You") + 1;
      const wasted = arms.length - this.pulls[best];
      return `You collected ${sum(paid)}. The best was arm ${best}, with mean ${this.means[best].toFixed(2)}. \
You gave ${counted(wasted)} to worse arms, for a regret of ${this.regret.toFixed(1)}. That is place ${place} \
of ${ranking.length}, against each algorithm's average over ${spec.runs} games on this bandit.`;
    }
    const past = arms.length ? `You have collected ${sum(paid)}, with ${counted(left)} left.` : spec.opening;
    if (!spec.batches) return arms.length ? `Arm ${arms.at(-1)} paid ${paid.at(-1)}. ${past}` : past;
    if (!sum(plan)) return `${past} Give at least one arm some pulls.`;
    const rest = left - sum(plan);
    return `${past} Batch ${this.ends.length + 1} of ${spec.batches} will pull the arms ${plan[0]}, ${plan[1]} \
and ${plan[2]} times, ${rest ? `leaving ${rest}` : "sharing out all that is left"}.`;
  }
}

const counted = (pulls) => `${pulls} pull${pulls === 1 ? "" : "s"}`;
const BOARD = 190; // pixels of height

function drawBoard(game, plan, width) {
  const { horizon, colours, batches } = game.spec;
  const x = (t) => 50 + (t * (width - 60)) / (horizon + 1);
  const y = (arm) => 52 + 42 * arm;
  const r = Math.max(1.5, Math.min(4.5, 0.44 * (x(1) - x(0))));
  const step = [1, 2, 5, 10, 20, 50].find((step) => horizon / step <= 6);
  const ticks = Array.from({ length: horizon / step + 1 }, (_, i) => i * step);
  const middle = { "text-anchor": "middle" };
  const rows = game.pulls.map((n, arm) => {
    const won = sum(game.paid.filter((_, t) => game.arms[t] === arm));
    const tally = n ? `paid ${won} of ${n} (${(won / n).toFixed(2)})` : "not tried";
    const truth = game.left ? "" : `, true mean ${game.means[arm].toFixed(2)}`;
    const weight = { "font-weight": !game.left && arm === game.best ? "bold" : "normal" };
    const track = line(x(0), y(arm), x(horizon + 1), y(arm), "#EAEAEA");
    return [track, label(4, y(arm) + 4, `arm ${arm}`), label(x(0) + 4, y(arm) - 11, tally + truth, weight)];
  });
  const dot = (t, arm, style) => shape("circle", { cx: x(t + 1), cy: y(arm), ...style });
  return [
    label(x(0), 16, `● paid 1 \u2003 ○ paid 0${batches ? " \u2003 · planned" : ""}`),
    batches ? game.ends.map((end) => line(x(end + 0.5), 24, x(end + 0.5), 152, "#C8C8C8")) : [],
    rows,
    line(x(0), 152, x(horizon + 1), 152),
    ticks.map((t) => [line(x(t), 152, x(t), 156), label(x(t), 169, `${t}`, middle)]),
    label(x(horizon / 2), 185, "round t", middle),
    game.arms.map((arm, t) => dot(t, arm, { r, stroke: colours[arm], fill: game.paid[t] ? colours[arm] : "white" })),
    armsOf(plan).map((arm, t) => dot(game.arms.length + t, arm, { r: 1.5, fill: INK })),
  ];
}

function drawRanking({ ranking }, width) {
  const scale = (width - 220) / ranking.at(-1).regret;
  const rows = ranking.map(({ name, colour, regret }, row) => {
    const y = BOARD + 42 + 19 * row;
    const weight = { "font-weight": name === "You" ? "bold" : "normal" };
    return [
      label(160, y, name, { "text-anchor": "end", ...weight }),
      shape("rect", { x: 168, y: y - 10, width: scale * regret, height: 12, fill: colour }),
      label(174 + scale * regret, y, regret.toFixed(1), weight),
    ];
  });
  const rule = line(168, BOARD + 28, 168, BOARD + 29 + 19 * ranking.length, GREY);
  return [label(168, BOARD + 20, "Regret (less is better)"), rule, rows];
}

export default {
  render({ model, el }) {
    const spec = model.get("spec");
    const progress = structuredClone(model.get("frame")) ?? { deal: firstDeal(spec), batches: [] };
    let game, plan;
    if (!spec.batches && !model.get("frame")) comeIntoView(model, el); // it opens the course

    const sliders = spec.plans.map((one) => control(one, true, update));
    sliders.forEach((one, arm) => one.show(progress.wishes?.[arm] ?? spec.plans[arm].start));
    const run = (batch) => {
      progress.batches.push(batch);
      update();
    };
    const pull = (arm) => button(`Pull arm ${arm}`, () => run(spec.colours.map((_, a) => Number(a === arm))));
    const plays = spec.batches ? [button("Run the batch", () => run(plan))] : spec.colours.map((_, arm) => pull(arm));
    const again = button("New game", () => {
      Object.assign(progress, { deal: progress.deal + 1, batches: [] });
      update();
    });
    const show = gameTable(model, el, {
      controls: sliders.map(({ node }) => node),
      buttons: [...plays, again],
      draw: (width) =>
        game.left
          ? [BOARD, drawBoard(game, plan, width)]
          : [BOARD + 36 + 19 * game.ranking.length, [drawBoard(game, plan, width), drawRanking(game, width)]],
    });

    function update() {
      game = new Slots(spec, progress);
      progress.wishes = sliders.map(({ index }) => index);
      plan = game.fit(progress.wishes);
      for (const one of sliders) one.disable(!game.left);
      for (const one of plays) one.disabled = !game.left || Boolean(spec.batches && !sum(plan));
      show([game.caption(plan)], progress);
    }
    update();
  },
};
