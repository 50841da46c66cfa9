import math

import pytest

from cneural.errors import Cancelled
from cneural.runs.presets import choose_settings
from cneural.study.tuning import MOST_RATES, best_rate, climb


@pytest.mark.parametrize("peak", [0.0031, 0.1, 6.4])
def test_the_climb_finds_a_peak_on_either_side(peak):
    assert climb(lambda rate: (-abs(math.log(rate / peak)), 0), 0.1) == peak


def test_the_climb_ends_at_the_limits():
    assert climb(lambda rate: (rate, 0), 200) == 800
    assert climb(lambda rate: (-rate, 0), 1024 / 2) == 512 / 2 ** (MOST_RATES - 1)


@pytest.mark.parametrize("first", [0.002, 500])
def test_the_search_recovers_from_a_rate_that_crawls_or_diverges(few, first):
    changes = {"hidden": 16, "epochs": 2, "validation": 0.2, "learning_rate": first}
    assert 0.03 < best_rate(choose_settings("quick", few.info, **changes), few) < 2


def test_the_search_can_be_cancelled(few):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        best_rate(choose_settings("quick", few.info, validation=0.2), few, cancel)
