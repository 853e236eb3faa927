"""Faces of more than three corners that are not convex, in the formats whose readers cut them into fans."""

import numpy as np
import pytest

from hwm.geometry.meshes import read_mesh, read_mesh_file

OUTLINES = {
    "U": [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)],
    "L": [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)],
    "dart": [(0, 0), (2, 1), (4, 0), (2, 3)],
}


def prism(outline):
    count = len(outline)
    sides = [(k, (k + 1) % count, (k + 1) % count + count, k + count) for k in range(count)]
    caps = [tuple(range(count))[::-1], tuple(range(count, 2 * count))]
    return [(x, y, z) for z in (0, 1) for x, y in outline], [*caps, *sides]


def words(rows):
    return "\n".join(" ".join(map(str, row)) for row in rows)


def ply(vertices, faces):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    return (
        f"ply\nformat ascii 1.0\nelement vertex {len(vertices)}\n{axes}element face {len(faces)}\n"
        f"property list uchar int vertex_indices\nend_header\n{words(vertices)}\n"
        f"{words((len(face), *face) for face in faces)}\n"
    )


def dae(vertices, faces):
    axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
      <library_geometries><geometry id="g"><mesh>
        <source id="p"><float_array id="a" count="{3 * len(vertices)}">{words(vertices)}</float_array>
          <technique_common><accessor source="#a" count="{len(vertices)}" stride="3">{axes}</accessor>
          </technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <polylist count="{len(faces)}"><input semantic="VERTEX" source="#v" offset="0"/>
          <vcount>{words([map(len, faces)])}</vcount><p>{words(faces)}</p></polylist>
      </mesh></geometry></library_geometries>
      <library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene>
      </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


@pytest.mark.parametrize("write", [ply, dae])
@pytest.mark.parametrize("name", OUTLINES)
def test_a_prism_has_its_true_area_whichever_corner_its_ends_begin_at(tmp_path, write, name):
    outline, file = np.array(OUTLINES[name]), tmp_path / f"prism.{write.__name__}"
    edges = np.roll(outline, -1, axis=0) - outline
    end = (outline[:, 0] * edges[:, 1] - outline[:, 1] * edges[:, 0]).sum() / 2
    area = 2 * end + np.linalg.norm(edges, axis=1).sum()
    for first in range(len(outline)):
        file.write_text(write(*prism(np.roll(outline, first, axis=0).tolist())))
        assert (read_mesh(file).area, read_mesh(file).volume) == pytest.approx((area, end))
        assert sum(x.mesh.normals()[1].sum() for x in read_mesh_file(file).patches) == pytest.approx(area)
