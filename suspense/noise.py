"""Text that only looks like a story."""

NOISE = ("looping", "salad", "shuffled")
