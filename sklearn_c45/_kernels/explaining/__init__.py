"""The kernels that are built from src/explaining."""
