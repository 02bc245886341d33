"""The one error that a user is meant to see."""


class InputError(ValueError):
    """Bad input or settings. The message says what is wrong, where, and what to do next."""
