"""Scores a model, or stored predictions, against labels."""
