"""An engine that ends with neither a plan nor a proof has not shown that there is no plan."""

import pytest

from hwm.errors import PlannerFailed
from hwm.symbolic import fast_downward
from hwm.tasks.problem import load_problem


@pytest.mark.parametrize("code", [12, 13])
def test_an_incomplete_search_is_no_proof(monkeypatch, tmp_path, code):
    monkeypatch.setattr(fast_downward, "run_confined", lambda *_: (code, ""))
    with pytest.raises(PlannerFailed, match="a plan was not found.*without a proof"):
        fast_downward.search(load_problem("blocks/tower-3").task, tmp_path, 10, 2**32)
