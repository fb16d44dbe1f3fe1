"""From an assignment to marks: `banditlab assign`, `check`, `grade`, `mark` and their kin.

An `assignment` names the questions. `submissions` gives the `files` their owners, and `cells` makes
sense of each notebook. The `marker` takes its `steps` in a `kernel`, inside the `sandbox`, and
judges what the `probes` sent back. That is its `outcome`.

The `classroom` grades a class. `layouts`, the `roster` and `students` settle who is who, and the
`papers`, with the `proofs` found in them, go into the `classbook`. With people's `marks`, from the
`server`'s page, the `marksheet` or other `amendments`, that gives the `gradebook`. A `publication`
puts its `pages`, `notices` and `imports` into the `output` folder.
"""

import sys

# nbformat imports jsonschema, which spends two seconds building this optional checker of web
# addresses if it is installed. No notebook needs it, so it is made to look absent.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
