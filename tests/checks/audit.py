"""The evidence that each check passes right answers and fails wrong ones."""

import contextlib
import copy
import random
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from banditlab.checks import limits
from banditlab.checks.sheet import load_sheet
from banditlab.checks.values import plain, same
from tests.checks.answers import answers_in, as_student, notebook_answers, read, table_of, walk
from tests.checks.mutants import mutants

HARMLESS = tomllib.loads((Path(__file__).parent / "harmless_mutants.toml").read_text())
POLICIES = {"13.8"}  # answered by a policy, which is played on fresh instances


def seeds(number, seeds):
    """For each function or policy: its styles, the (style, seed) that failed, and its CPU time."""
    table, found = table_of(number), {}
    for id, exercise in load_sheet(number).exercises.items():
        if exercise.parameters or id in POLICIES:
            styles = [notebook_answers("solutions", number)[id]]
            styles += table[id].right if id in table else []
            if formula := load_sheet(number).formulas.get(id):
                styles.append(formula.reference)
            failed, slowest = [], 0
            for place, answer in enumerate(styles):
                checked = (
                    copy.replace(exercise, library=True)
                    if formula and answer is styles[-1]
                    else exercise
                )
                checked.run(answer)  # so that no import is timed
                for seed in seeds:
                    start = time.process_time()
                    failed += [(place, seed)] * (not checked.run(answer, seed)[0].passed)
                    slowest = max(slowest, (time.process_time() - start) * (place == 0))
            found[id] = len(styles), failed, slowest
    return found


def students(number, ids):
    """For each personal question: who fails with the model's method, and who passes by copying."""
    sheet, notebook = load_sheet(number), read("solutions", number)
    published = notebook_answers("solutions", number)
    found = {id: ([], []) for id, e in sheet.exercises.items() if len(e.numbers) > 1}
    for student in ids:
        with as_student(student):
            own = answers_in(notebook, sheet)
        for id, (failed, copied) in found.items():
            exercise = sheet.exercises[id]
            if exercise.readings:  # a letter, which the model answer does not work out
                own[id] = exercise.key_for(exercise.given(student)).expected
            elif exercise.run(published[id], student=student)[0].passed:
                copied.append(student)
            if not exercise.run(own[id], student=student)[0].passed:
                failed.append(student)
    return found


@dataclass
class Mutants:
    """What became of one model answer's mutants, each known by its changed line."""

    killed: list = field(default_factory=list)  # by a wrong result
    broken: list = field(default_factory=list)  # by an error, or by the time limit
    harmless: list = field(default_factory=list)  # the same value, or listed with a reason
    survivors: list = field(default_factory=list)


def mutations(number, seeds, most=None):
    """Try the mutants of each model answer. One survives if it passes under any of the seeds."""
    sheet, found = load_sheet(number), {}
    with as_student(""):
        for id, source, namespace in walk(read("solutions", number)):
            exercise, found[id] = sheet.exercises[id], Mutants()
            changed = list(mutants(source, exercise.parameters).items())
            if most and len(changed) > most:
                changed = random.Random(id).sample(changed, most)
            for line, text in changed:
                fate = _fate(exercise, text, dict(namespace), seeds)
                listed = line.strip() in HARMLESS.get(id, {}) or "*" in HARMLESS.get(id, {})
                fate = "harmless" if fate == "survivors" and listed else fate
                getattr(found[id], fate).append(line)
    return found


def _fate(exercise, text, namespace, seeds):
    model = namespace[exercise.name]
    try:
        with limits.contained(), limits.time_limit(5):
            exec(text, namespace)
    except Exception, limits.TimeUp:
        return "broken"
    answer = namespace[exercise.name]
    if not callable(model):
        seeds = seeds[:1]
        with contextlib.suppress(TypeError, ValueError):
            if same(plain(answer), plain(model), rtol=1e-12, atol=0):
                return "harmless"
    for seed in seeds:
        verdict = exercise.run(answer, seed)[0]
        if verdict.passed:
            return "survivors"
        if verdict.status == "stopped" or all("raised" in f.message for f in verdict.findings):
            return "broken"
    return "killed"
