"""Compiled kernels, built from ``src/``. This folder holds their type stubs."""
