"""How each bundled model is built. Not part of the wheel."""
