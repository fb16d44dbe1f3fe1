"""An experiment as a plain table, and back. The format is set out in docs/experiments.md."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..policies import Policy
from ..policies.from_function import PolicyLike, as_policy
from .columns import COMMAS, Table, blank
from .labels import from_cell, key, to_cell
from .reading import ROLES, read_totals
from .recipes import describe, rebuild
from .settings import Settings
from .stages import Stage
from .tally import Tally


def write(stages: Sequence[Stage]) -> pd.DataFrame:
    """Return one row for each arm of each tally, below a batch 0 that holds the settings."""
    settings = stages[0].settings
    cells = [to_cell(name) for name in settings.labels.names]
    rows: list[dict[str, Any]] = []
    for as_of, stage in enumerate(stages):
        for batch, tally in sorted((stage.news or {0: stage.known}).items()):
            rows += [
                {
                    "batch": batch,
                    "as_of": as_of,
                    "number": number,
                    "arm": cell,
                    "subjects": tally.subjects[number],
                    "pending": tally.pending[number],
                    "total": tally.total[number],
                    "sd": np.nan if settings.binary else tally.sd[number],
                    "next": stage.plan[number] if batch == as_of else None,
                }
                for number, cell in enumerate(cells)
            ]
    rows[0] |= {
        "budget": settings.budget,
        "outcomes": "binary" if settings.binary else "numeric",
        "noise": settings.sd or "estimated",
        "seed": settings.seed,
        "policy": describe(settings.policy),
    }
    return pd.DataFrame(rows).astype({"next": "Int64", "budget": "Int64", "seed": "Int64"})


def read_settings(log: Table, policy: PolicyLike | None) -> dict[str, Any]:
    """Return the arguments that start the logged experiment."""
    names: dict[int, Any] = {}
    log.refuse("arm", blank(log["arm"]), "names no arm")
    for number, cell in zip(log.counts("number").tolist(), log["arm"].tolist(), strict=True):
        name = from_cell(cell)
        if key(names.setdefault(number, name)) != key(name):
            raise ValueError(f"the log calls arm {number} both {names[number]!r} and {name!r}")
    if sorted(names) != list(range(len(names))):
        raise ValueError(f"the log has lost rows: its arms are numbered {sorted(names)}")
    outcomes, noise = key(_setting(log, "outcomes")), _setting(log, "noise")
    if outcomes not in ("binary", "numeric"):
        raise ValueError(f"the log's outcomes must be 'binary' or 'numeric', not {outcomes!r}")
    return {
        "policy": _policy(str(_setting(log, "policy")).strip(), policy),
        "arms": [names[number] for number in sorted(names)],
        "budget": _number(log, "budget"),
        "binary": outcomes == "binary",
        "sd": None if key(noise) == "estimated" else _number(log, "noise"),
        "seed": _number(log, "seed"),
    }


def replay(log: Table, settings: Settings) -> list[Stage]:
    """Play the log's tallies again, and check that each stage plans what the log says it did."""
    batch, as_of, arm = log.counts("batch"), log.counts("as_of"), log.counts("number")
    log.refuse("as_of", (as_of < batch) | ((batch == 0) & (as_of > 0)), "does not fit its batch")
    for header in ("pending", "total"):  # optional in a user's data, but a log always has them
        log.refuse(header, np.isnan(log.numbers(header)), "must be a number in a log")
    rows = read_totals(log, {role: role for role in ROLES}, settings.binary, settings.sd is None)
    planned = log.numbers("next") if "next" in log else None
    arms = len(settings.labels)

    def places(m: int, stage: int) -> np.ndarray:
        found = np.flatnonzero((batch == m) & (as_of == stage))
        if sorted(arm[found]) != list(range(arms)):
            raise ValueError(
                f"the log must have one row for each of its {arms} arms with batch={m} and "
                f"as_of={stage}, but has rows for the arms numbered {arm[found].tolist()}"
            )
        return found[np.argsort(arm[found])]

    stages = [Stage.first(settings)]
    for stage in range(as_of.max() + 1):
        if stage:
            revised = {stage, *batch[as_of == stage].tolist()}
            news = {
                m: Tally.of_rows(np.arange(arms), rows[places(m, stage)], arms) for m in revised
            }
            stages.append(stages[-1].then(news))
        latest = places(stage, stage)
        if planned is not None and (planned[latest] != stages[-1].plan).any():
            logged = ", ".join(f"{count:.0f}" for count in planned[latest])
            raise ValueError(
                f"the log planned batch {stage + 1} as [{logged}], but its data and settings now "
                f"give {stages[-1].plan.tolist()}. If you changed them or the policy on purpose, "
                "or a spreadsheet rounded them, pass log.drop(columns='next')"
            )
    return stages


def _setting(log: Table, header: str) -> Any:
    values = log[header][~blank(log[header])].unique().tolist()
    if len(values) != 1:
        raise ValueError(f"the log must have one value in its column {header!r}, not {values}")
    return values[0]


def _number(log: Table, header: str) -> float:
    value = _setting(log, header)
    try:
        return float(value)
    except ValueError:
        advice = COMMAS if "," in value else ""
        raise ValueError(f"the log's {header} must be a number, not {value!r}{advice}") from None


def _policy(text: str, given: PolicyLike | None) -> Policy:
    logged = rebuild(text)
    if given is None:
        if logged is None:
            raise ValueError(
                f"the log was written under {text}, which is not one of the library's policies: "
                "pass it as policy="
            )
        return logged
    policy = as_policy(given)
    if describe(policy) != (text if logged is None else describe(logged)):
        raise ValueError(f"the log was written under {text}, not {describe(policy)}")
    return policy
