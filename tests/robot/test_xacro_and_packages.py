"""What a user is told about a xacro file's arguments, and about packages that are not as a file expects."""

import re
import tomllib

import pytest

from hwm.cli.app import main
from hwm.errors import HwmWarning, InputError
from hwm.files.bundled import bundled_folder
from hwm.robot.description import write_robot_file
from hwm.robot.macros import declared_arguments, expanded
from hwm.robot.packages import locate
from hwm.robot.robot_file import load_robot

IIWA = (bundled_folder("assets") / "robots" / "iiwa.urdf").read_text()
ARM = IIWA.partition('<robot name="iiwa">')[2].replace("</robot>", "")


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


def test_the_robot_file_that_is_shown_for_a_missing_argument_works(tmp_path, capsys):
    declared = '<xacro:arg name="name" default="iiwa"/><xacro:arg name="hand" default="false"/>'
    file = xacro(tmp_path / "arm.urdf.xacro", declared + ARM, name="$(arg name)")
    assert main(["init", str(file)]) == 2
    said = capsys.readouterr().err
    assert "the argument 'name'" in said and 'name = "iiwa", hand = "false"' in said
    (tmp_path / "arm.toml").write_text("\n".join(re.findall(r"(?m)^ +((?:urdf|xacro_args) = .*)", said)))
    assert load_robot(tmp_path / "arm.toml").arm_joints


@pytest.mark.parametrize("use", ["$(arg dof)", "${$(arg dof) + 1}", "${xacro.arg('dof')}"])
def test_the_file_that_is_shown_keeps_the_arguments_that_were_given(tmp_path, use):
    with pytest.raises(InputError, match="the argument 'dof'") as caught:
        expanded(xacro(tmp_path / "arm.xacro", f'<link name="{use}"/>'), {"kind": "lite"})
    assert 'xacro_args = { kind = "lite", dof = "VALUE" }' in caught.value.hint


def test_the_arguments_are_listed_when_a_default_is_meant_to_fail(tmp_path):
    body = """<xacro:arg name="kind" default="none"/><link name="${xacro.load_yaml('$(arg kind).yaml')}"/>"""
    with pytest.raises(
        InputError, match=r'none\.yaml: the included file does not exist\. .*\n.*xacro_args.*kind = "none"'
    ):
        expanded(xacro(tmp_path / "arm.xacro", body), {})


def test_the_starter_file_lists_the_arguments(tmp_path, capsys):
    declared = '<xacro:arg name="hand" default="false"/><xacro:arg name="note" default="a&#10;b"/>'
    assert main(["init", str(xacro(tmp_path / "arm.urdf.xacro", declared + ARM))]) == 0
    text = (tmp_path / "arm.toml").read_text()
    assert '#   hand = "false"\n' in text and "xacro_args" not in tomllib.loads(text)
    assert "takes arguments" in capsys.readouterr().err


@pytest.mark.parametrize(
    "declared", ['<xacro:property name="a" value="1"/>', '<xacro:arg name="maxTravel" default="0.04"/>']
)
def test_an_argument_with_capitals_can_be_given(tmp_path, declared):
    xacro(tmp_path / "arm.xacro", declared + ARM.replace('upper="0.04"', 'upper="$(arg maxTravel)"'))
    (tmp_path / "arm.toml").write_text('urdf = "arm.xacro"\nxacro_args = { maxTravel = 0.03 }')
    assert load_robot(tmp_path / "arm.toml").max_opening == pytest.approx(0.06, abs=0.002)


@pytest.mark.parametrize("folder", ["tools", "tools-main"])
def test_a_file_that_a_package_lacks_is_not_blamed_on_where_the_package_is(tmp_path, folder):
    (tmp_path / folder / "urdf").mkdir(parents=True)
    (tmp_path / folder / "package.xml").write_text("<package><name>tools</name></package>")
    with pytest.raises(InputError) as caught:
        locate("package://tools/meshes/a.stl", tmp_path / folder / "urdf" / "arm.urdf")
    assert (
        caught.value.hint == f"The package 'tools' is at {tmp_path / folder}, and has no file 'meshes/a.stl'."
    )


def test_the_package_itself_is_named_and_not_a_repository_of_its_name(tmp_path):
    package = tmp_path / "tools" / "src" / "tools"
    (tmp_path / "tools" / "arm").mkdir(parents=True)
    package.mkdir(parents=True)
    (package / "package.xml").write_text("<package><name>tools</name></package>")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError) as caught:
        patch.setenv("ROS_PACKAGE_PATH", str(package.parent))
        locate("package://tools/a.stl", tmp_path / "tools" / "arm" / "arm.urdf")
    assert f"is at {package}," in caught.value.hint


def test_a_starter_file_that_takes_several_tries_warns_once(tmp_path):
    bare = locate("package://pybullet_data/kuka_iiwa/model.urdf", tmp_path / "arm.urdf")
    text = bare.read_text().replace('filename="meshes', f'filename="{bare.parent}/meshes')
    (tmp_path / "arm.urdf").write_text(text.replace("link_3.obj", "gone.obj"))
    with pytest.warns(HwmWarning) as caught:
        assert 'gripper = "parallel"' in write_robot_file(tmp_path / "arm.urdf").read_text()
    assert sum("gone.obj" in str(each.message) for each in caught) == 1
