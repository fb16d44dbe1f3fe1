"""What to pull next, from what has been seen."""

from .adaptive import DoublingThompson, GeometricElimination
from .batched import Batched
from .elimination import BaSE, BatchedETC, Elimination, SuccessiveElimination
from .from_function import BatchPolicy, PolicyLike, PullPolicy, as_policy
from .index import KLUCB, UCB1, EpsilonGreedy, FollowTheLeader, IndexPolicy
from .lecture import ExploreThenCommit, Greedy, Random
from .policy import Policy, State
from .thompson import Thompson

__all__ = [
    "KLUCB",
    "UCB1",
    "BaSE",
    "BatchPolicy",
    "Batched",
    "BatchedETC",
    "DoublingThompson",
    "Elimination",
    "EpsilonGreedy",
    "ExploreThenCommit",
    "FollowTheLeader",
    "GeometricElimination",
    "Greedy",
    "IndexPolicy",
    "Policy",
    "PolicyLike",
    "PullPolicy",
    "Random",
    "State",
    "SuccessiveElimination",
    "Thompson",
    "as_policy",
]
