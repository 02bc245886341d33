"""Asking a whole language model, here or on a server, about the words that come next."""
