"""Test configuration. Set HYPOTHESIS_PROFILE=long to try many more random tables."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# `python -m pytest` puts the repository on the path, where the package without its
# compiled kernels would hide the installed one.
REPOSITORY = Path(__file__).resolve().parents[1]
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != REPOSITORY]

settings.register_profile(
    "quick",
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=500)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def array_api_for_its_checks(request):
    """scikit-learn skips these checks without the switch, which users rarely set."""
    if "check_array_api" in request.node.name:
        request.getfixturevalue("monkeypatch").setenv("SCIPY_ARRAY_API", "1")
