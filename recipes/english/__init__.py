"""The recipe of the bundled English model. Run it with `python -m recipes.english.build`."""
