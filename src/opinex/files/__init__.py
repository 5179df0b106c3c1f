"""Reads any export as a table of reviews, and writes files safely."""
