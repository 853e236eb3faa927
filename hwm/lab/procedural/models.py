"""The text of simple models, for generated tasks."""

from __future__ import annotations

from collections.abc import Iterable

from hwm.geometry.pose import Pose

Box = tuple[tuple[float, float, float], Pose]


def urdf_of(boxes: Iterable[Box]) -> str:
    solids = "".join(
        f'<collision><origin xyz="{" ".join(f"{value:.6f}" for value in pose.position)}" rpy="0 0 {pose.yaw:.6f}"/>'
        f'<geometry><box size="{" ".join(f"{value:.6f}" for value in size)}"/></geometry></collision>\n'
        for size, pose in boxes
    )
    return f'<robot name="part"><link name="base">\n{solids}</link></robot>\n'
