"""The networks that weights may hold beside the keyframe network."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, TypeAlias

from hwm.keyframes.contact.network import ContactConfig, ContactNetwork
from hwm.keyframes.older.tool_use_network import ToolUseConfig, ToolUseNetwork
from hwm.keyframes.stroke.network import StrokeConfig, StrokeNetwork

Extra: TypeAlias = ContactNetwork | ToolUseNetwork | StrokeNetwork

EXTRAS: Mapping[str, tuple[Any, Any]] = MappingProxyType(
    {
        "contact": (ContactNetwork, ContactConfig),
        "wielding": (ToolUseNetwork, ToolUseConfig),
        "strokes": (StrokeNetwork, StrokeConfig),
    }
)
"""Each one's name in a weights file, with its class and that of its configuration."""
