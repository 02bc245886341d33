"""Running a language model. Nothing outside this package imports torch to read a story."""
