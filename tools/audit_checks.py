"""Show that the checks pass right answers and fail wrong ones.

    python tools/audit_checks.py [NN ...] [--only seeds|students|mutants]

It exits with 1 if a right answer fails, or if more than 2% of some model answer's mutants pass.
"""

import argparse
import sys

from banditlab.checks.sheet import find, sheet_names
from tests.checks import audit

LEAST_KILLED = 0.98
MUTANT_SEEDS = [1, 2, 3]


def report_seeds(number: str, count: int) -> bool:
    found = audit.seeds(number, range(count))
    for id, (styles, failed, seconds) in found.items():
        outcome = f"FAIL as (style, seed): {failed[:8]}" if failed else "pass"
        print(f"{id}: {styles} styles under {count} seeds {outcome}. Slowest: {seconds:.2f} s")
    return not any(failed for _, failed, _ in found.values())


def report_students(number: str, count: int) -> bool:
    found = audit.students(number, [f"s{place}" for place in range(count)])
    for id, (failed, copied) in found.items():
        outcome = f"FAILS for {failed[:8]}" if failed else f"passes for {count} ids"
        copying = "" if find(id).readings else f". The published answer passes for {len(copied)}"
        print(f"{id}: the model's method {outcome}{copying}")
    return not any(failed for failed, _ in found.values())


def report_mutants(number: str, count: int) -> bool:
    fine = True
    for id, found in audit.mutations(number, MUTANT_SEEDS).items():
        failing = len(found.killed) + len(found.broken)
        total = failing + len(found.survivors)
        if total or found.harmless:
            print(
                f"{id}: {failing} of {total} mutants fail, {len(found.broken)} of them by an "
                f"error. {len(found.harmless)} more are harmless"
            )
        for line in found.survivors:
            print(f"    survives: {line}")
        fine &= failing >= LEAST_KILLED * total
    return fine


def main() -> None:
    reports = {"seeds": report_seeds, "students": report_students, "mutants": report_mutants}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="NN", help="the sets to audit (default: all)")
    parser.add_argument("--only", choices=reports, help="run one of the three audits")
    parser.add_argument("--count", type=int, default=200, help="seeds, and ids (default: 200)")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    chosen = [reports[options.only]] if options.only else reports.values()
    numbers = options.sets or sheet_names()
    outcomes = [report(number, options.count) for number in numbers for report in chosen]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
