"""Bounds on a function over a whole cell: intervals, Taylor models and asymptotics."""
