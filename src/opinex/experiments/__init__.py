"""The papers' experiments: what they are, running them, and their tables."""
