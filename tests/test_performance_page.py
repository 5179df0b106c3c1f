"""The performance page and the README show the figures of the benchmarks' records."""

import pytest
from refresh_performance import (
    FIGURES,
    PAGE,
    PART_NAMED,
    README,
    RECORDS,
    filled_page,
    filled_readme,
    ray_estimate,
    reader_of,
)

from benchmarks.recording import summary
from opinex.model_folders import BUNDLED, FAST, MULTILINGUAL

read = reader_of(RECORDS)
REFRESH = "Run scripts/refresh_performance.py."


def test_the_pages_figures_are_those_of_the_records():
    page = PAGE.read_text(encoding="utf-8")
    assert sorted(found[2] for found in FIGURES.finditer(page)) == sorted(PART_NAMED)
    filled, missing = filled_page(page, read)
    assert missing == []
    assert page == filled, REFRESH


def test_the_readmes_speed_is_that_of_the_record():
    readme = README.read_text(encoding="utf-8")
    assert readme == filled_readme(readme, read), REFRESH


def test_the_speed_record_is_a_full_run_of_the_bundled_models():
    speed = read("speed")
    timed = [next(iter(speed["rounds"][0][name]["read_by"])) for name in ("default", "fast", "multilingual")]
    assert timed == [BUNDLED.name, FAST.name, MULTILINGUAL.name]
    assert speed["rounds"][0]["release 1"]["read_by"] == {"en-reviews-2": 4394}


def test_ratios_are_taken_within_a_round():
    rates = [{"base": 100, "other": 300, "once": 50}, {"base": 200, "other": 400}, {"base": 400, "other": 1600}]
    summarised = summary([{name: {"rate": rate} for name, rate in each.items()} for each in rates], ["base"])
    assert summarised["other"]["over"]["base"] == {"median": 3, "lowest": 2, "highest": 4}
    assert (summarised["other"]["rate"], summarised["base"]["rate"]) == (400, 200)
    assert (summarised["once"]["rounds"], summarised["once"]["over"]["base"]["median"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("driver", "row"), [(20_000, "| 16 | 10,240 | 2.7 | workers |"), (5_000, "| 16 | 10,240 | 5.6 | driver |")]
)
def test_the_estimate_for_a_cluster_is_capped_by_its_driver(driver, row):
    rates = {"csv_rows_a_second": driver, "jsonl_rows_a_second": 30_000, "parquet_rows_a_second": 30_000}
    invented = {
        "ray-overhead": {
            "machine": {"cores": 2},
            "reviews": 1200,
            "seconds_on_ray": 40,
            "seconds_to_start_and_stop": 10,
        },
        "ray-driver": {"exports": [rates]},
    }
    assert ray_estimate(invented.__getitem__).endswith(row)
