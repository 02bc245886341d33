"""Readings from a table of states, which may come from any medium."""
