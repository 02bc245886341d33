"""One book: how it stands among others, what to tell its writer, its redrafts and its cuts."""
