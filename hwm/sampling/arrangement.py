"""Finding room for several things at once, by their true outlines and with the hand that sets each down in mind.

A depth-first search fills the floor from one end. What it finds is tight, and `spreading` then shares out the play.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from hwm.collision.tolerances import FINGER
from hwm.geometry.pose import Array, Pose
from hwm.sampling.counts import FEW
from hwm.sampling.destination import Destination, Level
from hwm.sampling.directions import QUARTER_TURN, SLANT_STEP, turns
from hwm.sampling.footprint import Footprint
from hwm.sampling.heightmap import grown, touches
from hwm.sampling.stencils import Stencil, clear_of, cover, row_sums, snuggest
from hwm.world.bearing import TOUCH
from hwm.world.breadth import Breadth

QUARTER_TURNS = tuple(turns(QUARTER_TURN).tolist())
FINE_TURNS = tuple(turns(SLANT_STEP).tolist())
_EMPTY_CORNERS = 2  # That a thing could have filled. An aisle for the fingers takes one.
_CORNER = FINGER  # A smaller step in the edge of the free floor is play, and no corner.
_BRIEF_SEARCH = 1500  # Options. An arrangement with room to spare is found within so many, or there is none.
_LONG_SEARCH = 20_000  # About a second, for one that is as tight as a puzzle.


class Terms(NamedTuple):
    """What an arrangement is asked to have."""

    gap: float
    """Between any two things, in [m]. With less than none, each outline is taken a cell narrower."""
    room_for_hand: bool
    """If not, a thing whose neighbours leave the fingers no room is let fall from above those."""
    budget: int
    """Options whose free places the search may work out. A thousand take a twentieth of a second."""
    yaws: tuple[float, ...] = QUARTER_TURNS


TERMS = (
    Terms(TOUCH, True, _BRIEF_SEARCH),
    Terms(0.0, True, _BRIEF_SEARCH),
    Terms(0.0, False, _BRIEF_SEARCH),
    Terms(-TOUCH, False, _LONG_SEARCH),
    Terms(0.0, False, FEW * _BRIEF_SEARCH, FINE_TURNS),
)
"""From the most comfortable to the least. The last that is likely to be met gets the longest search."""


@dataclass(frozen=True, eq=False)
class Tile:
    """One thing in one orientation, with one grasp. Its masks have the thing's middle at theirs."""

    number: int
    """Its turn among the things that are set down."""
    footprint: Footprint
    yaw: float
    outline: Stencil
    hand: Stencil | None
    """The cells in which the hand comes lower than the earlier things are high."""
    allowed: Array
    """The places at which the hand needs to stay no higher than it must anywhere."""
    cell: tuple[int, int] = (0, 0)
    """Where it is, once it is placed."""


class _Option(NamedTuple):
    """A piece that is still to be placed, and the cells on which its middle can be."""

    piece: Tile
    places: Array

    def without(self, sums: Array, stencil: Stencil | None) -> _Option:
        """Without the places at which a stencil of the piece covers some of a mask, given by its `row_sums`."""
        return self if stencil is None else _Option(self.piece, clear_of(self.places, stencil.runs, sums))


_Options = list[list[_Option]]
"""For each thing, its options."""


class Arranger:
    """Arranges things on one level of a destination. They are given in the order in which they are set down."""

    def __init__(self, destination: Destination, level: Level, terms: Terms, breadth: Breadth) -> None:
        self._destination, self._level, self._terms = destination, level, terms
        self._cell = destination.map.cell
        self._budget = breadth.widened(terms.budget)

    def arrangements(self, footprints: Sequence[Footprint]) -> Iterator[list[Tile]]:
        """Each has every thing placed, in their order."""
        tallest = np.maximum.accumulate([0.0, *(footprint.size[2] for footprint in footprints)])
        kinds: dict[tuple[Footprint, float], list[Tile]] = {}
        options = []
        for number, footprint in enumerate(footprints):
            key = footprint, tallest[number]
            if key not in kinds:
                kinds[key] = list(self._pieces(*key))
            options.append([_Option(replace(piece, number=number), piece.allowed) for piece in kinds[key]])
        # Most arrangements leave few corners empty, and each that may be left multiplies the search.
        for spare in range(_EMPTY_CORNERS + 1) if all(options) else ():
            yield from self._completed([], options, spare)

    def _pieces(self, footprint: Footprint, tallest: float) -> Iterator[Tile]:
        """Its different orientations. `tallest` is the height of what is set down before it."""
        found: list[tuple[float, Array, Array, Array]] = []
        for yaw in self._terms.yaws:
            outline = footprint.outline(yaw, self._cell)
            if self._terms.gap < 0:
                outline = _within(outline)
            cells = np.argwhere(~touches(~self._level.free, outline))
            for hand in footprint.hands if len(cells) else ():
                points = Pose.at((0, 0, self._level.height), yaw).apply(hand)
                rises = np.full(self._level.free.shape, np.inf)
                rises[tuple(cells.T)] = self._rises(points, cells)
                found.append((yaw, outline, points, rises))
        least = min((rises.min() for *_, rises in found), default=0.0)
        seen = set()
        for yaw, outline, points, rises in found:
            low = points[points[:, 2] + least < self._level.height + tallest + TOUCH / 2]
            hand_cells = self._cells_under(low) if self._terms.room_for_hand else None
            key = outline.shape, outline.tobytes(), None if hand_cells is None else hand_cells.tobytes()
            if key not in seen and (allowed := rises <= least + TOUCH / 2).any():
                seen.add(key)
                fingers = None if hand_cells is None else Stencil(hand_cells)
                yield Tile(0, footprint, yaw, Stencil(outline), fingers, allowed)

    def _rises(self, hand: Array, cells: Array) -> Array:
        if not self._terms.room_for_hand:
            return np.zeros(len(cells))
        return self._destination.surroundings.least_rises(hand, self._destination.map.places(cells))

    def _cells_under(self, points: Array) -> Array | None:
        """The two fingers are filled in apart, since the thing is between them."""
        if not len(points):
            return None
        offsets = np.rint(points[:, :2] / self._cell).astype(np.int32)
        reach, centred = np.abs(offsets).max(axis=0), points[:, :2] - points[:, :2].mean(axis=0)
        sides = centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0
        mask = np.zeros(2 * reach + 1, np.uint8)
        for side in (sides, ~sides):
            if side.any():
                cv2.fillConvexPoly(
                    mask, cv2.convexHull(np.ascontiguousarray((offsets[side] + reach)[:, ::-1])), 1
                )
        return mask.view(bool)

    def _completed(self, placed: list[Tile], options: _Options, spare: int) -> Iterator[list[Tile]]:
        """Fill the first free corner in each way, and then leave it empty, as `spare` more corners may be."""
        if not options:
            yield sorted(placed, key=lambda piece: piece.number)
            return
        while spare >= 0 and self._budget > 0 and (corner := self._first_corner(options)) is not None:
            pieces = self._covering(corner, options)
            for piece in pieces:
                found = self._completed([*placed, piece], self._beside(piece, options), spare)
                # Only the first thing is set down now, so one way to arrange the others is enough for its place.
                yield from islice(found, 1) if piece.number == 0 else found
            spare -= bool(pieces)
            empty = np.zeros_like(self._level.free)
            empty[corner] = True
            sums = row_sums(grown(empty, _CORNER / self._cell))
            options = [[each.without(sums, each.piece.outline) for each in own] for own in options]

    def _first_corner(self, options: _Options) -> tuple[int, int] | None:
        """A cell just inside the first corner that a thing can still cover; None if the rest cannot all fit."""
        self._budget -= sum(map(len, options))
        if not all(any(each.places.any() for each in own) for own in options):
            return None
        usable = np.zeros_like(self._level.free)
        for each in _distinct(options):
            cover(usable, each.places, each.piece.outline.runs)
        if usable.sum() < sum(min(each.piece.outline.area for each in own) for own in options):
            return None
        first, inset = int(np.argmax(usable.any(axis=1))), round(_CORNER / 3 / self._cell)
        near = usable[first : first + 1 + round(_CORNER / self._cell)]
        column = int(np.argmax(near.any(axis=0)))
        row = first + int(np.argmax(near[:, column]))
        return min(row + inset, len(usable) - 1), min(column + inset, usable.shape[1] - 1)

    def _covering(self, corner: tuple[int, int], options: _Options) -> list[Tile]:
        """Each thing in each orientation that covers a cell, as far into the corner as it goes."""
        found = []
        for piece, places in _distinct(options):
            row, column = snuggest(places, piece.outline.runs, *corner)
            if row >= 0:
                found.append(replace(piece, cell=(row, column)))
        return sorted(found, key=lambda piece: (piece.number, piece.cell[0] + len(piece.outline.mask) // 2))

    def _beside(self, piece: Tile, options: _Options) -> _Options:
        """What is left to the others once a piece is placed. A hand keeps off what is there before its thing."""
        body = self._sums(piece.outline, piece.cell)
        hand = None if piece.hand is None else self._sums(piece.hand, piece.cell)
        left = []
        for own in (own for own in options if own[0].piece.number != piece.number):
            narrowed = [each.without(body, each.piece.outline) for each in own]
            if own[0].piece.number > piece.number:
                narrowed = [each.without(body, each.piece.hand) for each in narrowed]
            elif hand is not None:
                narrowed = [each.without(hand, each.piece.outline) for each in narrowed]
            left.append(narrowed)
        return left

    def _sums(self, stencil: Stencil, cell: tuple[int, int]) -> Array:
        """The `row_sums` of the cells that a stencil keeps from others, with the gap."""
        place, taken = np.zeros_like(self._level.free), np.zeros_like(self._level.free)
        place[cell] = True
        cover(taken, place, stencil.runs)
        return row_sums(grown(taken, self._terms.gap / self._cell) if self._terms.gap > 0 else taken)


def _within(outline: Array) -> Array:
    """A cell narrower, unless nothing is left. Things that mesh, each rounded up, leave no room for each other."""
    narrower = cv2.erode(outline.view(np.uint8), np.ones((2, 2), np.uint8), borderValue=0).view(bool)
    return narrower if narrower.any() else outline


def _distinct(options: _Options) -> Iterator[_Option]:
    """Without those of a thing that is just like an earlier one."""
    seen = set()
    for own in options:
        if (kind := tuple(each.piece.outline for each in own)) not in seen:
            seen.add(kind)
            yield from own
