"""A batch as a list of subjects, which a spreadsheet can open safely."""

from typing import Any

import pandas as pd

from .labels import is_formula, to_cell


class Assignments(pd.DataFrame):
    """A DataFrame that, when saved, puts square brackets round a label that starts like a formula.

    In memory the labels are exactly as given, and `Experiment.record` reads both forms.
    """

    @property
    def _constructor(self) -> type[Assignments]:
        return Assignments

    def to_csv(self, *args: Any, **options: Any) -> Any:
        """Write the list as CSV."""
        return self._as_text().to_csv(*args, **options)

    def to_excel(self, *args: Any, **options: Any) -> None:
        """Write the list as a workbook."""
        self._as_text().to_excel(*args, **options)

    def _as_text(self) -> pd.DataFrame:
        plain = pd.DataFrame(self)
        # A merge loses the attrs, and a rename loses the column, so look in both.
        labels = {*self.attrs.get("labels", ()), *plain.get("arm", ())}
        cells = {label: to_cell(label) for label in labels if is_formula(label)}
        return plain.replace(cells).rename(index=cells, columns=cells)
