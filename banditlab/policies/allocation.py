"""The one check of an allocation, and a policy's next batch once it has passed."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ..arrays import Ints
from .policy import Policy
from .state import State


def next_batch(policy: Policy, state: State, rng: Generator, size: Ints | None = None) -> Ints:
    """Return the policy's next batch as pulls for each run and arm, at its own size or at `size`.

    Examples
    --------
    >>> state = bl.State.start(runs=1, arms=3, horizon=900)
    >>> next_batch(bl.BaSE([90, 900]), state, np.random.default_rng(0)).tolist()
    [[30, 30, 30]]
    """
    pulls = np.asarray(
        policy.allocate(state, rng) if size is None else policy.split(state, size, rng)
    )
    if pulls.shape != state.pulls.shape or pulls.dtype.kind not in "iufb":
        raise ValueError(
            f"{policy.name} must allocate whole numbers of pulls in the shape (runs, arms) = "
            f"{state.pulls.shape}, got {pulls.dtype} in the shape {pulls.shape}"
        )
    if size is None and policy.grid is not None:
        size = Policy.batch_size(policy, state)
    least, most = (
        (np.minimum(state.remaining, 1), state.remaining) if size is None else (size, size)
    )
    pulls = np.asfortranarray(pulls)
    used = pulls.sum(axis=-1)
    # If any run is wrong then one of these extreme ones is, so the others need no look.
    extremes = {pulls.T.argmin() % len(pulls), (used - least).argmin(), (used - most).argmax()}
    if pulls.dtype.kind == "f":
        extremes.add((pulls % 1).sum(axis=-1).argmax())
    for run in extremes:
        check_allocation(policy, pulls[run], state.arms, state.batch, least[run], most[run])
    return pulls.astype(np.int64, copy=False)


def check_allocation(
    policy: Policy, pulls: Any, arms: int, batch: int, least: int, most: int
) -> int:
    """Return the size of one run's batch, which must be whole pulls, `least` to `most` in all."""
    counts = pulls.tolist() if isinstance(pulls, np.ndarray) else pulls
    try:
        used = sum(counts) if len(counts) == arms and not isinstance(counts, dict | set) else None
    except TypeError:
        used = None
    if used is None:
        fault = f"must return a list of {arms} numbers: the pulls for each arm."
    elif min(counts) < 0 or any([count % 1 for count in counts]):
        fault = "pulls must be whole numbers, 0 or more. Divide with //, and watch for NaN."
    elif least <= used <= most:
        return int(used)
    elif least == most:
        fault = (
            f"these add up to {used:.0f} and the batch has size={most} pulls. "
            "If an equal split leaves spare pulls, hand those out too."
        )
    else:
        fault = f"these add up to {used:.0f}. A batch must use from 1 to the {most} pulls left."
    raise ValueError(f"{policy.name} allocated {counts!r} in batch {batch + 1}, but {fault}")
