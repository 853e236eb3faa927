import pytest

from hwm.bridges.libero.suites import interpreter
from hwm.errors import InputError

TASK = """(define (problem LIBERO_Kitchen_Tabletop_Manipulation)
  (:domain robosuite)
  (:language put the butter in the drawer)
  (:regions
    (corner (:target kitchen_table) (:ranges ((-0.01 -0.31 0.01 -0.29))) (:yaw_rotation ((3.14159 3.14159))))
    (middle (:target kitchen_table) (:ranges ((-0.1 0.1 -0.06 0.14))))
    (top_region (:target wooden_cabinet_1)))
  (:fixtures kitchen_table - kitchen_table wooden_cabinet_1 - wooden_cabinet)
  (:objects butter_1 - butter)
  (:obj_of_interest butter_1)
  (:init
    (On wooden_cabinet_1 kitchen_table_corner)
    (On butter_1 kitchen_table_middle))
  (:goal (And (In butter_1 wooden_cabinet_1_top_region))))
"""


@pytest.fixture
def bddl(tmp_path):
    """Writes the task, with one text changed for another."""

    def write(old="", new=""):
        assert old in TASK
        (tmp_path / "task.bddl").write_text(TASK.replace(old, new) if old else TASK)
        return tmp_path / "task.bddl"

    return write


@pytest.fixture
def libero():
    try:
        return interpreter()
    except InputError:
        pytest.skip("needs `make libero`")
