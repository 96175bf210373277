"""Parameters, threads, warnings and optional libraries."""
