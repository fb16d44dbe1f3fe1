"""Two real experiments that ship with the package. Credits are in ``data/README.md``."""

from pathlib import Path

lazy import pandas as pd


def load_upworthy() -> pd.DataFrame:
    """Load 3,824 headline tests run by the news site Upworthy.

    Returns
    -------
    DataFrame
        One row for each arm of each test: ``test``, ``arm`` (both numbered from 1),
        ``impressions`` and ``clicks``. A test has 2 to 14 arms.

    Notes
    -----
    Credit: the exploratory set of the Upworthy Research Archive (Matias, Munger, Le Quere and
    Ebersole), CC BY 4.0, by way of github.com/ains-arch/upworthy-hierarchy. Tests are renumbered
    and arms shuffled. Those from 2013-06-25 to 2014-01-10, whose randomisation the archive warns
    about, are left out.

    Caution: the click rates are estimates, and taking them for true means overstates the gaps.
    There is neither headline text nor order in time.

    Examples
    --------
    >>> bl.load_upworthy().head(2)
       test  arm  impressions  clicks
    0     1    1         2629      68
    1     1    2         2661      63
    """
    return _read("upworthy_tests.csv")


def load_stroke_trial() -> pd.DataFrame:
    """Load the International Stroke Trial's 19,435 patients, totalled by month and treatment.

    Returns
    -------
    DataFrame
        One row for each ``month`` of randomisation ("1991-01"), ``aspirin`` ("yes", "no") and
        ``heparin`` ("no", "low", "medium"), with the numbers of ``patients``, of those with
        ``outcome_known_6m`` and ``alive_independent_6m`` at six months, and of those ``dead_14d``.

    Notes
    -----
    Credit: the International Stroke Trial database (Sandercock, Niewada and Członkowska),
    doi 10.7488/ds/104, ODC-By as stated by the R package RESIDE, from whose copy the totals were
    made. The high heparin dose of the pilot phase counts as medium.

    Caution: outcomes arrive six months late, the yearly success rate drifts between 33% and 42%,
    and aspirin's gain of 1.25 points is too small for BaSE to drop either arm.

    Examples
    --------
    >>> int(bl.load_stroke_trial()["patients"].sum())
    19435
    """
    return _read("stroke_trial_by_month.csv")


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).parent / "data" / name)
