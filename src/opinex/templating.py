"""Jinja, set so that users' text in a page or a picture stays text."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def environment(package: str) -> Environment:
    """For the `templates` folder of a package, and the one that all pages share."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("opinex")])
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
