"""Sorts findings into topics by their meaning."""
