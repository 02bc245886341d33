"""Many stories: batches, comparisons, regression and experiments."""
