"""Comparisons of numbers, and inequalities in one real or integer variable."""

RULES = {"compare": "numbers", "cells": "cells"}
