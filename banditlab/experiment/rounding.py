"""Numbers rounded for an experiment's reports."""


def rounded(value: float, figures: int = 3) -> str:
    """Write a few significant figures, with no exponent for an everyday amount.

    Examples
    --------
    >>> rounded(1_218.4), rounded(0.03561), rounded(-2_500_000)
    ('1,220', '0.0356', '-2,500,000')
    """
    return f"{float(f'{value:.{figures}g}'):,.12g}"
