"""Measure what a story does to its reader."""
