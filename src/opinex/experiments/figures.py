"""The papers' figures, as SVG."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def draw(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("opinex.experiments"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(f"{template}.svg").render(values)
