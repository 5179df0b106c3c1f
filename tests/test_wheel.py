import json
import os
import subprocess
import sys

from support import ROOT


def test_the_built_wheel_works_outside_the_checkout_without_torch(tmp_path):
    def run(*arguments, **options):
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, text=True, **options)

    run("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    run("-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--target", "site", wheel)
    for module in ("torch", "transformers", "onnx"):
        (tmp_path / "site" / f"{module}.py").write_text("raise ModuleNotFoundError(name=__name__)")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}

    assert run("-c", "import opinex; print(opinex.__file__)", env=environment).startswith(str(tmp_path))
    run(
        "-m",
        "opinex",
        "report",
        ROOT / "examples/invented-reviews.csv",
        "-o",
        "r.html",
        "--summary",
        "s.json",
        env=environment,
    )
    assert "battery" in {topic["name"] for topic in json.loads((tmp_path / "s.json").read_text())["topics"]}
    assert "com-mrc-v2" in run("-m", "opinex", "reproduce", env=environment)
    assert {"py.typed", "sources.tsv"} <= {path.name for path in (tmp_path / "site/opinex").rglob("*")}
    assert "multi-reviews" in run(
        "-m", "opinex", "extract", "--text", "Das Essen war kalt.", "-o", "-", env=environment
    )
    assert "en-fast" in run("-m", "opinex", "extract", "--text", "Cold food.", "--fast", "-o", "-", env=environment)
    assert wheel.stat().st_size < 100_000_000
    assert max(path.stat().st_size for path in (tmp_path / "site/opinex/models").rglob("*")) < 40_000_000
