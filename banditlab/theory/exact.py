"""Regret without simulation noise, for the policies that allow it."""

from ..bandits import Bandit
from ..policies import ExploreThenCommit, Policy, Random, as_policy
from ..simulation.loop import initial_state
from .etc_formulas import etc_regret
from .two_arms import follows, is_static_elimination, two_armed_regret


def exact_regret(policy: Policy, bandit: Bandit, horizon: int | None = None) -> float:
    r"""The expected regret :math:`R(T) = \sum_a \Delta_a \mathbb E[N_a(T)]`, to six digits or more.

    It covers `Random`, `Greedy` and `ExploreThenCommit` on any bandit, and `BaSE`, `BatchedETC` or
    any other `Elimination` with a grid on two Gaussian arms. The horizon defaults to the end of
    the policy's grid.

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
    if follows(policy, Random):
        return float(horizon * bandit.gaps.mean())
    if isinstance(policy, ExploreThenCommit) and follows(policy, ExploreThenCommit):
        return etc_regret(bandit, horizon, policy.n)
    if is_static_elimination(policy) and bandit.arms == 2 and not bandit.binary:
        return two_armed_regret(policy, bandit.gaps.max(), bandit.sd)
    raise ValueError(
        f"There is no exact method for {policy!r} on {bandit!r}. There is one for Random, Greedy "
        "and ExploreThenCommit, and for elimination on a static grid with two Gaussian arms. "
        "Estimate this regret with bl.simulate(policy, bandit, horizon).mean."
    )
