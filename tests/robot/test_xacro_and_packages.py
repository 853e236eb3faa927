"""What a user is told about a xacro file's arguments, and about packages that are not as a file expects."""

import pytest

from hwm.errors import InputError
from hwm.robot.macros import declared_arguments, expanded


def xacro(file, body, name="arm"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f'<robot name="{name}" xmlns:xacro="http://wiki.ros.org/xacro">{body}</robot>')
    return file


def test_the_declared_arguments_are_found_in_included_files_too(tmp_path):
    xacro(
        tmp_path / "tools" / "hand.xacro",
        '<xacro:arg name="dof" default="6"/><xacro:arg name="hand" default="false"/>'
        '<xacro:include filename="../arm/arm.xacro"/>',
    )
    file = xacro(
        tmp_path / "arm" / "arm.xacro",
        '<xacro:arg name="dof" default="7"/><xacro:arg name="kind"/><!-- <xacro:arg name="old"/> -->'
        '<xacro:include filename="$(find tools)/hand.xacro"/>'
        '<xacro:include filename="$(find absent)/$(arg kind).xacro"/><xacro:arg name="prefix" default=""/>',
    )
    assert declared_arguments(file) == {"dof": "7", "kind": None, "hand": "false", "prefix": ""}


@pytest.mark.parametrize("content", [b'<robot><link name="a"/></robot>', b"<robot", b"\0\1", None])
def test_a_file_that_is_no_xacro_declares_nothing(tmp_path, content):
    if content:
        (tmp_path / "arm.urdf").write_bytes(content)
    assert declared_arguments(tmp_path / "arm.urdf") == {}


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('<xacro:include filename="$(find absent)/a.xacro"/>', "no package 'absent'"),
        ("""<link name="${xacro.load_yaml('$(find absent)/a.yaml')}"/>""", "no package 'absent'"),
        ('<link name="$(eval 1 / 0)"/>', "division by zero"),
    ],
)
def test_what_goes_wrong_in_a_substitution_is_said_once(tmp_path, body, said):
    with pytest.raises(InputError) as caught:
        expanded(xacro(tmp_path / "arm.xacro", body), {})
    assert str(caught.value).count(said) == 1 and "<class" not in str(caught.value)
