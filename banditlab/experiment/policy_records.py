"""A policy's settings as plain data in a log, and back again."""

import ast
import json
from typing import Any

from .. import design, policies
from ..policies import Policy, PolicyLike, as_policy
from .settings import EvenSplit, Unplanned

type Record = dict[str, Any]

# The words on the left and in quotes belong to the log's format, and never change. Each setting is
# an attribute and an argument of that name: if one is renamed, translate it here.
KINDS: dict[str, tuple[type[Policy], tuple[str, ...]]] = {
    "BaSE": (policies.BaSE, ("grid", "gamma", "commit", "sd")),
    "Batched": (policies.Batched, ("policy", "grid")),
    "BatchedETC": (policies.BatchedETC, ("grid", "sd")),
    "Design": (design.Design, ("grid", "cutoffs", "sd", "guard", "catch_up")),
    "BayesPolicy": (
        design.BayesPolicy,
        ("gaps", "weights", "horizon", "batches", "first", "sd", "grid"),
    ),
    "DoublingThompson": (policies.DoublingThompson, ("model", "sd")),
    "EpsilonGreedy": (policies.EpsilonGreedy, ("epsilon", "initial")),
    "EvenSplit": (EvenSplit, ("grid",)),
    "ExplorationSampling": (policies.ExplorationSampling, ("grid", "model", "sd")),
    "ExploreThenCommit": (policies.ExploreThenCommit, ("n",)),
    "FollowTheLeader": (policies.FollowTheLeader, ()),
    "GeometricElimination": (policies.GeometricElimination, ("batches", "sd")),
    "Greedy": (policies.Greedy, ()),
    "KLUCB": (policies.KLUCB, ()),
    "Random": (policies.Random, ()),
    "SuccessiveElimination": (policies.SuccessiveElimination, ("gamma", "sd")),
    "Thompson": (policies.Thompson, ("model", "sd")),
    "UCB1": (policies.UCB1, ("sd",)),
    "Unplanned": (Unplanned, ("grid",)),
}


def to_text(policy: Policy) -> str:
    """Return a policy's record as one line of JSON.

    Examples
    --------
    >>> print(to_text(bl.Batched(bl.Thompson("beta"), [10, 100])))
    {"kind": "Batched", "policy": {"kind": "Thompson", "model": "beta"}, "grid": [10, 100]}
    """
    return json.dumps(_record(policy), default=lambda array: array.tolist())


def is_own(policy: Policy) -> bool:
    """Whether a policy holds code of the user's, which no log can keep."""
    record = _record(policy)
    return record.get("policy", record)["kind"] == "own"


def from_text(text: str, version: int, given: PolicyLike | None) -> Policy:
    """Return the logged policy. One that is `given` must agree with the log."""
    try:
        logged = _built(
            json.loads(text) if version > 1 else _version_1(ast.parse(text, mode="eval").body)
        )
    except (KeyError, AttributeError, SyntaxError, TypeError, ValueError) as error:
        if given is None:
            cause = "" if isinstance(error, KeyError) else f" that can be read ({error})"
            raise ValueError(
                f"the log was written under {text}, which is not one of the library's policies"
                f"{cause}: pass it as policy="
            ) from None
        logged = None
    if given is None:
        return logged  # type: ignore[return-value]
    policy = as_policy(given)
    if logged is not None:
        agrees = to_text(policy) == to_text(logged)
    elif version > 1:
        agrees = json.loads(to_text(policy)) == json.loads(text)
    else:
        inner = getattr(policy, "policy", policy)
        named = repr(inner.name) in text or f"{type(inner).__name__}(" in text
        named &= not hasattr(inner, "function") or repr(inner.name) in text
        agrees = named and ("grid=[" not in text or str(list(policy.grid or ())) in text)
    if not agrees:
        raise ValueError(f"the log was written under {text}, not {to_text(policy)}")
    return policy


def _record(policy: Policy) -> Record:
    kind = next((kind for kind, (cls, _) in KINDS.items() if type(policy) is cls), "own")
    names = KINDS[kind][1] if kind in KINDS else ("name", "grid", "sd")
    values = {name: getattr(policy, name) for name in names}
    if kind == "own":
        values |= getattr(policy, "constants", {})
    return {"kind": kind} | {
        name: _record(value) if isinstance(value, Policy) else value
        for name, value in values.items()
        if value is not None
    }


def _built(record: Record) -> Policy:
    settings: Record = {
        k: _built(v) if k == "policy" else v for k, v in record.items() if k != "kind"
    }
    return KINDS[record["kind"]][0](**settings)


def _version_1(node: ast.expr) -> Any:
    """Return the record of a call, which is how version 1 wrote a policy. Nothing is run."""
    if not isinstance(node, ast.Call):
        return ast.literal_eval(node)
    kind = ast.unparse(node.func)
    placed = dict(zip(KINDS[kind][1], map(_version_1, node.args), strict=False))
    return {"kind": kind} | placed | {item.arg: _version_1(item.value) for item in node.keywords}
