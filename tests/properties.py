"""Hypothesis, where it is installed. Without it, the tests that it would drive are skipped."""

from importlib.util import find_spec
from unittest.mock import MagicMock

import pytest

if find_spec("hypothesis"):
    from hypothesis import given, settings
    from hypothesis import strategies as st
else:
    given = settings = MagicMock(return_value=pytest.mark.skip("needs hypothesis"))
    st = MagicMock()

__all__ = ["given", "settings", "st"]
