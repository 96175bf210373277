"""The kernels that are built from src/predicting."""
