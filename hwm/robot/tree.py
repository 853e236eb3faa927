"""A URDF's links as a tree: what lies above and below each, and where it is."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache

from hwm.geometry.pose import Array, Pose
from hwm.robot.urdf import Urdf, UrdfJoint

# A robot is posed link by link, and each link asks for all the joints above it.
_motion = lru_cache(maxsize=128)(UrdfJoint.motion)


class Tree:
    """The kinematic tree of a URDF. Creating one refuses loops, several roots and broken mimic joints."""

    def __init__(self, urdf: Urdf) -> None:
        self.urdf = urdf
        self.parents = {joint.child: joint for joint in urdf.joints.values()}
        self._pieces: dict[str, list[Array]] = {}
        roots = [link for link in urdf.links if link not in self.parents]
        if (
            len(roots) != 1
            or len(self.parents) < len(urdf.joints)
            or len(self.below(roots[0])) < len(urdf.joints)
        ):
            found = f"it has the roots {', '.join(roots)}" if roots[1:] else "its joints form a loop"
            raise urdf.error(
                None, f"The links are not one tree: {found}.", "Give each link but one a single parent."
            )
        self.root = roots[0]
        for joint in (joint for joint in urdf.joints.values() if joint.mimic and joint.kind != "fixed"):
            if joint.mimic and (joint.mimic[0] not in urdf.joints or self.leader(joint.name)[0].mimic):
                element = next(e for e in urdf.root.findall("joint") if e.get("name") == joint.name)
                raise urdf.error(element, f"The joint {joint.name!r} mimics no free joint of this file.")

    def above(self, link: str) -> list[UrdfJoint]:
        """The joints from the root down to a link."""
        joints = []
        while link in self.parents:
            joints.append(self.parents[link])
            link = joints[-1].parent
        return joints[::-1]

    def chain(self, link: str) -> list[UrdfJoint]:
        """The moving joints from the root down to a link."""
        return [joint for joint in self.above(link) if joint.kind != "fixed"]

    def below(self, link: str) -> list[UrdfJoint]:
        """Every joint under a link, each after its parent's."""
        joints = list(self._children.get(link, ()))
        for joint in joints:
            joints += [each for each in self._children.get(joint.child, ()) if each not in joints]
        return joints

    def leader(self, name: str) -> tuple[UrdfJoint, float, float]:
        """Return the free joint that a joint mimics, with the factor and the offset.

        A free joint is its own, with 1 and 0.
        """
        joint, factor, offset = self.urdf.joints[name], 1.0, 0.0
        for _ in self.urdf.joints:
            if joint.mimic is None or joint.mimic[0] not in self.urdf.joints:
                break
            other, times, plus = joint.mimic
            joint, factor, offset = self.urdf.joints[other], factor * times, offset + factor * plus
        return joint, factor, offset

    def mount(
        self, link: str, carriers: Collection[str], values: Mapping[str, float] | None = None
    ) -> tuple[str | None, Pose]:
        """Return the nearest of the joints `carriers` above a link, and the link's pose in that joint's frame.

        If there is none, return None and the pose in the root's frame. Joints are at `values`, or else at 0.
        """
        pose = Pose()
        for joint in self.above(link)[::-1]:
            if joint.name in carriers:
                return joint.name, pose
            pose = _motion(joint, (values or {}).get(joint.name, 0.0)) @ pose
        return None, pose

    def pieces(self, link: str) -> list[Array]:
        """The corners of each of a link's collision shapes, in its frame."""
        if link not in self._pieces:
            self._pieces[link] = [mesh.vertices for mesh in self.urdf.meshes(link)]
        return self._pieces[link]

    @cached_property
    def _children(self) -> dict[str, list[UrdfJoint]]:
        children: dict[str, list[UrdfJoint]] = {}
        for joint in self.urdf.joints.values():
            children.setdefault(joint.parent, []).append(joint)
        return children
