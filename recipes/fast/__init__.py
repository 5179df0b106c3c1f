"""Builds the fast English model, a student of the default one."""
