"""The recipe of the bundled model: a large teacher, its labels for unlabelled reviews, and a small student."""
