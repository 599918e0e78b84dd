"""Comparisons of numbers, and inequalities in one real or integer variable."""

RULES = {"compare": "comparison", "cells": "cells"}
RULES |= dict.fromkeys(("periodic", "crossing", "residues", "telescope"), "reductions")
