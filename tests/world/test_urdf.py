"""Reading URDF files, and what is refused in one."""

import numpy as np
import pytest

from hwm.errors import InputError
from hwm.robot.urdf import read_urdf

SOUND = """
<?xml version="1.0"?>
<robot name="r">
  <material name="paint"><color rgba="0.2 0.4 0.6 1"/></material>
  <link name="a">
    <inertial><origin xyz="0 0 0.1"/><mass value="2"/></inertial>
    <visual><geometry><box size="1 2 3"/></geometry><material name="paint"/></visual>
    <collision><geometry><capsule radius="0.02" length="0.04"/></geometry></collision>
  </link>
  <link name="b"/>
  <joint name="j" type="revolute">
    <parent link="a"/><child link="b"/>
    <limit lower="-1" upper="0"/>
  </joint>
</robot>
"""


def read(tmp_path, text):
    (tmp_path / "r.urdf").write_text(text)
    urdf = read_urdf(tmp_path / "r.urdf")
    return urdf, urdf.geometry("a", "visual"), urdf.meshes("a")


def test_masses_named_materials_and_capsules_are_read(tmp_path):
    urdf, (visual,), (capsule,) = read(tmp_path, SOUND)
    mass, centre = urdf.inertial("a")
    assert (mass, centre[2], urdf.inertial("b")[0]) == (2, 0.1, 0)
    assert visual.color == (0.2, 0.4, 0.6)
    assert np.ptp(capsule.vertices, axis=0) == pytest.approx([0.04, 0.04, 0.08], abs=0.0005)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("</collision>", "", 9, "not valid XML"),
        ("1 2 3", "1 2", 7, "3 numbers"),
        ("1 2 3", "1 2 -3", 7, "negative"),
        ('"-1"', '"${-pi}"', 13, "xacro"),
        ('radius="0.02"', "", 8, "no radius"),
        ("capsule", "cone", 8, "<cone>"),
        ('<child link="b"/>', '<child link="c"/>', 11, "no child"),
        ('<box size="1 2 3"/>', '<mesh filename="gone.obj"/>', 7, "Cannot find"),
    ],
)
def test_a_wrong_urdf_is_refused_at_its_line(tmp_path, old, new, line, words):
    with pytest.raises(InputError, match=words) as caught:
        read(tmp_path, SOUND.replace(old, new))
    assert caught.value.line == line
