"""How the bundled meaning model is built."""
