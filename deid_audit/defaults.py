"""Defaults that the command line and the functions share. `--help` loads this, so keep it light."""


class NotGiven(float):
    """A default that can be told from the same number given on purpose."""


AGE_BANDS = "0-17,18-44,45-64,65+"
MIN_PATIENTS = 10
MARGIN = 0.02
RATIO_MARGIN = (0.8, 1.25)
PRIMARY = "miss_rate"

# Probes
REPEATS = 1
MAX_TEMPLATES = 120

# Mitigation
SEEDS = 5
MAX_FPR = 0.01
PRECISION_MARGIN: float = NotGiven(0.01)

# Samples
MOST_DRAWN = 600
UNMARKED = 0.25
EXPECTED_EXPOSED = 0.2

# Notes in a preview
PAGE_LIMIT, TERMINAL_LIMIT = 1000, 5
