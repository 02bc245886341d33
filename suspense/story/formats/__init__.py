"""One module to a file format. Each has `read(data) -> Document`."""
