"""Games that the browser draws, from deals made in Python; and the game that opens the course."""

from typing import Any

from matplotlib.figure import Figure

from ..plots.theme import colour
from ..validation import whole_number
from .captions import Caption
from .controls import slider
from .deals import ARMS, RIVAL_RUNS, deal, rivals
from .painter import Painter, figure
from .widget import Widget


class Game(Widget):
    """A widget that keeps a score, and so cannot be a function of its controls alone.

    All that is random, and all that the player is measured against, is dealt ahead. The browser
    only turns the cards over, so the game needs no kernel once it is shown.

    Parameters
    ----------
    module : str
        The file in `browser` that draws it.
    cover : Figure
        The empty board, for the still.
    alt, opening : str
        What the board shows, and the caption before the first move.
    **spec
        What the module needs, as plain JSON values.
    """

    def __init__(self, module: str, cover: Figure, *, alt: str, opening: str, **spec: Any) -> None:
        super().__init__(alt)
        self.module, self.picture, self.caption = module, Painter(cover).paint(), Caption(opening)
        self.spec = {"alt": self.alt, "opening": opening, "width": self.picture.width, **spec}

    @property
    def state(self) -> dict[str, Any]:
        """The deals. The browser keeps the moves so far in `frame`."""
        return {"spec": self.spec, "frame": None}

    def _advice(self) -> str:
        return (
            "<p><small><em>This is a still picture. To play, choose Run → Run All Cells in "
            "JupyterLab.</em></small></p>"
        )


def play(horizon: int = 60, seed: int | None = None) -> Game:
    """Pull three arms by clicking. The last pull reveals the means, the regret and a ranking.

    Examples
    --------
    >>> play(horizon=20, seed=0).caption
    'You have 20 pulls. Each pays 1 or 0. Collect as much as you can.'
    """
    return _slot_machines(
        horizon,
        None,
        seed,
        alt="A game board with a row for each of three arms, and a dot for each reward so far.",
        opening=f"You have {horizon} pulls. Each pays 1 or 0. Collect as much as you can.",
    )


def play_in_batches(batches: int = 3, horizon: int = 60, seed: int | None = None) -> Game:
    """Play the same game with a few batches: plan each with sliders, then see its rewards.

    The last batch takes all the pulls that are left, in the sliders' proportions.

    Examples
    --------
    >>> play_in_batches(batches=2, seed=0).caption
    'You have 60 pulls, in at most 2 batches.'
    """
    return _slot_machines(
        horizon,
        whole_number("batches", batches),
        seed,
        alt="A game board with a row for each of three arms, and the next batch's pulls marked.",
        opening=f"You have {horizon} pulls, in at most {batches} batch{'es' * (batches > 1)}.",
    )


def _slot_machines(horizon: int, batches: int | None, seed: int | None, **text: str) -> Game:
    horizon = whole_number("horizon", horizon, minimum=ARMS, maximum=300)
    if batches is not None:
        batches = whole_number("batches", batches, maximum=horizon)
    fig, board = figure(size=(7.2, 1.9))
    board.set(xlim=(0, horizon + 1), ylim=(ARMS - 0.5, -0.5), xlabel="round t")
    board.set_yticks(range(ARMS), [f"arm {arm}" for arm in range(ARMS)])
    board.set_title("● paid 1     ○ paid 0")
    start = max(horizon // 12, 1)
    plans = [slider(f"pulls of arm {arm}", 0, horizon, start) for arm in range(ARMS)]
    return Game(
        "slots.js",
        fig,
        **text,
        horizon=horizon,
        batches=batches,
        plans=[plan.describe() | {"start": plan.index} for plan in plans] if batches else [],
        colours=[colour(arm) for arm in range(ARMS)],
        players=[[name, colour(name)] for name in ["You", *rivals(horizon, batches)]],
        runs=RIVAL_RUNS,
        deals=deal(horizon, batches, seed),
        shuffled=seed is None,
    )
