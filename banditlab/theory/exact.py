"""Regret without simulation noise, for the policies that allow it."""

from collections.abc import Callable
from typing import Any

from ..bandits import Bandit, check_one_instance, check_textbook
from ..policies import Elimination, ExploreThenCommit, Greedy, Policy, Random, as_policy
from ..simulation.loop import initial_state
from ..simulation.shortcuts import exact_class
from .etc_formulas import etc_regret
from .two_arms import EVEN_ELIMINATION, two_armed_regret

# Takes the policy, the bandit and the horizon, and returns None for a bandit beyond it.
type Method = Callable[[Any, Bandit, int], float | None]
_METHODS: dict[type | None, Method] = {}


def register(*classes: type[Policy]) -> Callable[[Method], Method]:
    """Make the decorated function the exact method of these classes, but not of subclasses."""

    def add(method: Method) -> Method:
        _METHODS.update(dict.fromkeys(classes, method))
        return method

    return add


@register(Random)
def _random(policy: Random, bandit: Bandit, horizon: int) -> float:
    return horizon * bandit.gaps.mean()


@register(ExploreThenCommit, Greedy)
def _explore_then_commit(policy: ExploreThenCommit, bandit: Bandit, horizon: int) -> float:
    return etc_regret(bandit, horizon, policy.n)


@register(*EVEN_ELIMINATION)
def _two_arms(policy: Elimination, bandit: Bandit, horizon: int) -> float | None:
    if bandit.arms > 2 or bandit.binary:
        return None
    return two_armed_regret(policy, bandit.gaps.max(), bandit.sd)


def exact_regret(policy: Policy, bandit: Bandit, horizon: int | None = None) -> float:
    r"""The expected regret :math:`R(T) = \sum_a \Delta_a \mathbb E[N_a(T)]`, to six digits or more.

    It covers `Random` on any bandit; `Greedy` and `ExploreThenCommit` on Bernoulli arms, or
    Gaussian ones with one sd; and `BaSE`, `BatchedETC` and a `Design` of up to five batches on two
    such Gaussian arms. A subclass may play otherwise, so it is not covered. The horizon defaults to
    the end of the policy's grid.

    Raises
    ------
    ValueError
        If there is no exact method. `simulate` works for every policy.

    Examples
    --------
    >>> bandit = bl.GaussianBandit([0.6, 0.5])
    >>> round(bl.exact_regret(bl.ExploreThenCommit(n=678), bandit, horizon=50_000), 3)
    227.335
    >>> round(bl.exact_regret(bl.BaSE([484, 10_658, 50_000]), bandit), 3)
    484.63
    """
    policy = as_policy(policy)
    horizon = initial_state(policy, bandit, horizon).horizon
    check_one_instance(bandit, "exact_regret")
    if method := _METHODS.get(exact_class(policy)):
        if method is not _random:
            check_textbook(bandit, "exact_regret")
        if (regret := method(policy, bandit, horizon)) is not None:
            return float(regret)
    raise ValueError(
        f"There is no exact method for {policy!r} on {bandit!r}. There is one for Random, Greedy "
        "and ExploreThenCommit, and for BaSE, BatchedETC and short designs on two Gaussian arms. "
        "Estimate this regret with bl.simulate(policy, bandit, horizon).mean."
    )
