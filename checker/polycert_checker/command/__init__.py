"""The command line around the checker: arguments, paths, worker processes and output."""
