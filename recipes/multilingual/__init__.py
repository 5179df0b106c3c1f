"""How the bundled multilingual model and its word table are built."""
