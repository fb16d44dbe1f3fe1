"""What to pull next, from what has been seen. Each algorithm has a file with its whole rule."""

from .allocation import next_batch
from .batched import Batched
from .batched_etc import BatchedETC
from .doubling_thompson import DoublingThompson
from .elimination import Elimination
from .epsilon_greedy import EpsilonGreedy
from .exploration_sampling import ExplorationSampling
from .explore_then_commit import ExploreThenCommit, Greedy
from .follow_the_leader import FollowTheLeader
from .from_function import BatchPolicy, PolicyLike, PullPolicy, as_policy
from .geometric_elimination import GeometricElimination
from .index import IndexPolicy
from .policy import Policy
from .state import State
from .successive_elimination import BaSE, SuccessiveElimination
from .thompson import Thompson
from .ucb import KLUCB, UCB1
from .uniform import Random

__all__ = [
    "BaSE",
    "BatchPolicy",
    "Batched",
    "BatchedETC",
    "DoublingThompson",
    "Elimination",
    "EpsilonGreedy",
    "ExplorationSampling",
    "ExploreThenCommit",
    "FollowTheLeader",
    "GeometricElimination",
    "Greedy",
    "IndexPolicy",
    "KLUCB",
    "Policy",
    "PolicyLike",
    "PullPolicy",
    "Random",
    "State",
    "SuccessiveElimination",
    "Thompson",
    "UCB1",
    "as_policy",
    "next_batch",
]
