"""From an assignment to marks: `banditlab assign`, `check`, `grade` and `export`.

An `assignment` names the questions. `submissions` gives the `files` their owners, and `cells` makes
sense of each notebook. The `marker` takes its `steps` in a `kernel`, inside the `sandbox`, and
judges what the `probes` sent back. `gradebook` and `pages` show each `outcome`.
"""

import sys

# nbformat imports jsonschema, which spends two seconds building this optional checker of web
# addresses if it is installed. No notebook needs it, so it is made to look absent.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
