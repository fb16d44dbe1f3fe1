"""An experiment as a plain table of facts, and back. docs/experiments.md sets out the format."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
lazy import pandas as pd

from ..arrays import Ints
from ..policies import Elimination, Policy, PolicyLike
from . import policy_records
from .columns import COMMAS, Table, blank
from .labels import from_cell, key, to_cell
from .outcomes import ROLES, read_totals
from .settings import Settings, rule_of
from .stages import Stage
from .tally import Tally

VERSION = 2
_OUTCOMES = {"binary": True, "numeric": False, "unstated": None}
_AVERAGES = {"pooled": True, "adjusted": False}


def write(stages: Sequence[Stage]) -> pd.DataFrame:
    """Return one row for each arm of each tally, below a batch 0 that holds the settings."""
    settings = stages[0].settings
    cells = [to_cell(name) for name in settings.labels.names]
    rows: list[dict[str, Any]] = []
    for as_of, stage in enumerate(stages):
        earlier = stages[max(as_of - 1, 0)].dropped
        drops = {arm: why for arm, why in stage.dropped.items() if arm not in earlier}
        for batch, tally in sorted((stage.arrivals or {0: stage.known}).items()):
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
                    "dropped": drops.get(number) if batch == as_of else None,
                    "date": to_cell(stage.date) if stage.date and batch == as_of else None,
                    "floor": np.nan if batch else settings.floors[number],
                }
                for number, cell in enumerate(cells)
            ]
    rows[0] |= {
        "version": VERSION,
        "budget": settings.budget,
        "outcomes": _word(_OUTCOMES, settings.binary),
        "noise": settings.sd or "estimated",
        "seed": settings.seed,
        "control": settings.control,
        "averages": _word(_AVERAGES, settings.pooled),
        "policy": policy_records.to_text(settings.policy),
    }
    whole = ("next", "version", "budget", "seed", "control")
    return pd.DataFrame(rows).astype(dict.fromkeys(whole, "Int64"))


def read(log: Table, policy: PolicyLike | None) -> list[Stage]:
    """Return the logged stages, with their plans and drops as they were made."""
    log["number"]  # before anything else, say so if this is no log
    version = _version(log)
    settings = _settings(log, policy, version)
    batch, as_of, arm = log.counts("batch"), log.counts("as_of"), log.counts("number")
    log.refuse("as_of", (as_of < batch) | ((batch == 0) & (as_of > 0)), "does not fit its batch")
    for header in ("pending", "total"):  # optional in a user's data, but a log always has them
        log.refuse(header, np.isnan(log.numbers(header)), "must be a number in a log")
    headers = {role: role for role in ROLES}
    rows = read_totals(log, headers, bool(settings.binary), settings.stated_sd is None)
    arms = len(settings.labels)
    drops, dates = (_texts(log, header, version) for header in ("dropped", "date"))
    if planned := "next" in log:
        log.refuse("next", (batch == as_of) & np.isnan(log.numbers("next")), "must be a number")
        plans = log.counts("next", missing=0)
    # A function's memory is in no log, so only calling it again can bring that back.
    replays = not planned or policy_records.is_own(settings.policy)

    def places(m: int, stage: int) -> Ints:
        found = np.flatnonzero((batch == m) & (as_of == stage))
        if sorted(arm[found]) != list(range(arms)):
            raise ValueError(
                f"the log must have one row for each of its {arms} arms with batch={m} and "
                f"as_of={stage}, but has rows for the arms numbered {arm[found].tolist()}"
            )
        return found[np.argsort(arm[found])]

    stages: list[Stage] = []
    for number in range(as_of.max() + 1):
        latest, before, stage = places(number, number), None, Stage.start(settings)
        if number:
            arrivals = {
                m: Tally.of_rows(np.arange(arms), rows[places(m, number)], arms)
                for m in {number, *batch[as_of == number].tolist()}
            }
            before, date = stages[-1], dates[latest[0]]
            stage = before.with_batch(arrivals, str(from_cell(date)) if date else None)
        if planned:
            dropped = {a: drops[row] for a, row in enumerate(latest) if drops[row]}
            if version == 1 and number:
                unused = np.bincount(arm, plans * (as_of >= number)) == 0
                dropped = _version_1_drops(stage, plans[latest], unused)
            memory = stage.decided(before).memory if replays else {}
            stage = replace(
                stage, plan=plans[latest], dropped=dropped | dict(stage.dropped), memory=memory
            )
        stages.append(stage if planned else stage.decided(before))
    _check_whole(stages)
    return stages


def _version(log: Table) -> int:
    """Return the format's version. The first had no column for it, which users were free to add."""
    if "averages" not in log and not str(_setting(log, "policy")).strip().startswith("{"):
        return 1
    if (version := _number(log, "version")) != VERSION:
        raise ValueError(
            f"the log has version {version:g}, and this banditlab reads versions up to {VERSION}: "
            "upgrade banditlab"
        )
    return VERSION


def _settings(log: Table, policy: PolicyLike | None, version: int) -> Settings:
    names: dict[int, Any] = {}
    log.refuse("arm", blank(log["arm"]), "names no arm")
    for number, cell in zip(log.counts("number").tolist(), log["arm"].tolist(), strict=True):
        name = from_cell(cell)
        if key(names.setdefault(number, name)) != key(name):
            raise ValueError(f"the log calls arm {number} both {names[number]!r} and {name!r}")
    if sorted(names) != list(range(len(names))):
        raise ValueError(f"the log has lost rows: its arms are numbered {sorted(names)}")
    text = str(_setting(log, "policy")).replace("\N{NO-BREAK SPACE}", " ").strip()
    given: dict[str, Any] = {
        "policy": policy_records.from_text(text, version, policy),
        "arms": [names[number] for number in sorted(names)],
        "budget": _number(log, "budget"),
        "binary": _choice(log, "outcomes", _OUTCOMES),
        "sd": None if key(_setting(log, "noise")) == "estimated" else _number(log, "noise"),
        "seed": _number(log, "seed"),
    }
    if version == 1:  # it wrote "numeric" whenever binary=True was left out
        given["binary"] = given["binary"] or None
    else:
        first = log.counts("batch") == 0
        floors = zip(log.counts("number")[first], log.numbers("floor")[first], strict=True)
        given["floor"] = {names[number]: floor for number, floor in floors}
        given["pooled"] = _choice(log, "averages", _AVERAGES)
        if (control := _number(log, "control")) not in names:
            raise ValueError(f"the log has lost rows: its control is arm {control:g}")
        given["control"] = names[int(control)]
    return Settings.checked(**given)


def _version_1_drops(stage: Stage, plan: Ints, unused: np.ndarray) -> dict[int, str]:
    """Read drops from version 1's plans, as it kept no list of them.

    Under a policy that drops arms, an arm was dropped when it got nobody from then on, unless the
    batch was too small for all the arms or was the final bet on the leader.
    """
    rule = rule_of(stage.settings.policy)
    last = plan.sum() == stage.settings.budget - stage.spent and np.count_nonzero(plan) == 1
    bet = last and isinstance(rule, Elimination) and (rule.commit or rule.grid is None)
    if type(rule).survivors is Policy.survivors or bet or plan.sum() < stage.active.sum():
        return {}
    return dict.fromkeys(
        np.flatnonzero(unused).tolist(), f"dropped after batch {len(stage.batches)}"
    )


def _check_whole(stages: Sequence[Stage]) -> None:
    grid, first = stages[0].settings.policy.grid, stages[0].plan
    if grid is not None and first.sum() != grid[0]:
        raise ValueError(
            f"the log has lost rows or been changed: it planned batch 1 as {first.tolist()}, but "
            f"its policy's first batch has {grid[0]:,} subjects"
        )
    if not stages[-1].active.any():
        raise ValueError("the log has every arm dropped: its column 'dropped' is for reasons only")


def _texts(log: Table, header: str, version: int) -> list[str]:
    if version == 1:
        return [""] * len(log.frame)
    return np.where(blank(log[header]), "", log[header].astype(str)).tolist()


def _word(words: dict[str, Any], value: bool | None) -> str:
    return next(word for word, meaning in words.items() if meaning is value)


def _choice(log: Table, header: str, words: dict[str, Any]) -> bool | None:
    if (word := key(_setting(log, header))) not in words:
        raise ValueError(f"the log's {header} must be one of {list(words)}, not {word!r}")
    return words[word]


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
