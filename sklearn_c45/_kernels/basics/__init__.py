"""The kernels that are built from src/basics."""
