import pytest

from opinex.scoring import threshold
from opinex.scoring.threshold import best_threshold

LONE_PEAK = [50, 50, 50, 72, 50, 50, 50, 50, 50, 60, 66, 69, 70, 69, 66, 60, 50, 40, 30]


@pytest.mark.parametrize(
    ("curve", "smoothing", "chosen"),
    [
        (LONE_PEAK, 0, (0.2, 72)),
        (LONE_PEAK, 2, (0.65, 70)),
        ([200 / 3] * 19, 3, (0.5, 200 / 3)),
        (list(range(60, 41, -1)), 3, (0.05, 60)),
    ],
)
def test_smoothing_prefers_a_broad_rise_and_reports_the_plain_f1(curve, smoothing, chosen, monkeypatch):
    monkeypatch.setattr(threshold, "f1_at", lambda cut, *_: curve[round(cut * 20) - 1])
    assert best_threshold([], [], smoothing) == chosen
