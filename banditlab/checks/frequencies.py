"""Tests of how often a random answer picks each arm."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .answer import Answer
from .values import show
from .verdict import Wrong

STANDARD_ERRORS = 5.5
# Log odds, of a known mistake against the right chances, at which the mistake is believed or
# ruled out. By Ville's inequality a right answer ever reaches the first with chance below 1e-7.
GUILTY, CLEARED = 16.2, -7.0
MOST_DRAWS = 40_000


def tally(answer: Answer, args: Sequence[Any], options: int, draws: int = 1_000) -> np.ndarray:
    """Call the answer many times, and count how often it picks each of ``0 .. options - 1``.

    >>> from banditlab.checks.answer import Live
    >>> tally(Live("pick", [], lambda: np.int64(1)), (), options=3, draws=10)
    array([ 0, 10,  0])
    """
    counts = [0] * options
    answer(*args)  # alone, so that a missing `return` or a call to the library is noticed
    for choice in answer.repeat(draws, *args):
        if isinstance(choice, list) and len(choice) == 1:
            choice = choice[0]
        if choice not in range(options):
            message = "Your function must return one arm: a whole number, counted from 0."
            raise Wrong(message, got=show(choice), expected=f"one of 0 to {options - 1}")
        counts[int(choice)] += 1
    return np.array(counts)


def could_come_from(counts: np.ndarray, chances: ArrayLike) -> bool:
    """Whether no count is so unlikely that its Chernoff bound is below 3e-7."""
    seen, chances = counts / counts.sum(), np.asarray(chances, dtype=float).clip(0, 1)
    with np.errstate(all="ignore"):
        terms = [np.where(p > 0, p * np.log(p / q), 0) for p, q in
                 ((seen, chances), (1 - seen, 1 - chances))]  # fmt: skip
    return bool(np.all(counts.sum() * (terms[0] + terms[1]) < STANDARD_ERRORS**2 / 2))


def expect_frequencies(
    counts: ArrayLike,
    chances: ArrayLike,
    mistakes: Mapping[str, ArrayLike] | None = None,
    *,
    otherwise: str = "The arms are not chosen as often as they should be.",
) -> None:
    """Raise `Wrong` unless independent draws with these chances could have given the counts.

    A right answer fails less than once in a million times for each option. With 1,000 draws
    that tells apart chances that differ by about 0.15, and any chance from 0 or 1.

    >>> expect_frequencies([480, 0, 520], [0.5, 0, 0.5])
    >>> expect_frequencies([1000, 0, 0], [0.5, 0, 0.5], {"Ties go to the first arm.": [1, 0, 0]})
    Traceback (most recent call last):
    banditlab.checks.verdict.Wrong: Ties go to the first arm.
    """
    counts = np.asarray(counts)
    if could_come_from(counts, chances):
        return
    fits = [text for text, wrong in (mistakes or {}).items() if could_come_from(counts, wrong)]
    first, *others = fits or [otherwise]
    raise Wrong(first, others=others, **_evidence(counts, chances))


def divergence(chances: ArrayLike, others: ArrayLike) -> float:
    """Return the log odds that one draw with these chances gives against the others, on average."""
    return -log_odds(chances, chances, others)


def log_odds(counts: ArrayLike, chances: ArrayLike, others: ArrayLike) -> float:
    """Return how much better the other chances explain the counts, as a log of the odds."""
    logs = np.log(np.clip(np.array([others, chances], dtype=float), 1e-12, 1))
    return float(np.dot(counts, logs[0] - logs[1]))


def rule_out(
    answer: Answer,
    args: Sequence[Any],
    counts: np.ndarray,
    chances: ArrayLike,
    mistakes: Mapping[str, ArrayLike],
) -> None:
    """Go on drawing until each mistake is ruled out, or raise `Wrong` once one is certain.

    This is Wald's sequential test. It tells apart chances that differ by 0.03, in a few
    thousand draws.
    """
    while mistakes and counts.sum() < MOST_DRAWS:
        odds = {text: log_odds(counts, chances, wrong) for text, wrong in mistakes.items()}
        likeliest = max(odds, key=odds.__getitem__)
        if odds[likeliest] > GUILTY:
            raise Wrong(likeliest, **_evidence(counts, chances))
        mistakes = {text: mistakes[text] for text in odds if odds[text] > CLEARED}
        if mistakes:
            counts = counts + tally(answer, args, len(counts), 800)


def _evidence(counts: np.ndarray, chances: ArrayLike) -> dict[str, Any]:
    return {
        "got": f"shares {show((counts / counts.sum()).round(3))} of {counts.sum():,} draws",
        "expected": f"about {show(np.round(np.asarray(chances, dtype=float), 3))}",
    }
