"""Puts a fitted model's tests, values and figures into words."""
