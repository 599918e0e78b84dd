"""One module for each command. Its docstring is its help; it has `configure` and `run`."""
