"""One module for each command. Each has `command`, a function, or `group`, a Typer."""
