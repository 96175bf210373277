"""The kernels that are built from src/values."""
