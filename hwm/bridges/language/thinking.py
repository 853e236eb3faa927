"""Taking a model's thinking out of its reply.

Each family of models has a tag of its own for thinking, and new ones appear. So whatever stands in a tag is
taken for thinking, unless the tag is known to hold the answer or only to lay text out.
"""

from __future__ import annotations

import re
from collections.abc import Collection

_ANSWER_TAGS = {"answer", "final", "final_answer", "output", "response", "result", "solution"}
_LAYOUT_TAGS = {"b", "i", "em", "strong", "code", "tt", "pddl"}
# Tags of HTML that end a line, and the tokens with which models end a turn.
_BREAK_TAGS = {"br", "p", "pre", "ul", "ol", "li", "s", "eos", "im_end", "eot_id", "endoftext", "end_of_turn"}

# Other spellings of a tag, each with its plain form.
_SPELLINGS = (
    # gpt-oss writes in channels, of which the last is called `final`.
    (r"<\|channel\|>\s*final\b[^<]*<\|message\|>", "</channel>"),
    (r"<\|return\|>", "\n"),
    (r"<\|(?:begin|start)_(?:of_)?(\w+)\|>", r"<\1>"),  # <|begin_of_thought|>, <|START_THINKING|>
    (r"<\|end_(?:of_)?(?!text\b|turn\b)(\w+)\|>", r"</\1>"),
    (r"<\|end(?:_of_text|_of_turn)?\|>", "\n"),
    (r"<(\w+)\|>", r"</\1>"),  # <|channel> ... <channel|>
    (r"<\|(/?\w+)\|?>", r"<\1>"),
    (r"◁(/?\w+)▷", r"<\1>"),
    (r"\[(/[a-z_]+|think\w*|thoughts?|reason\w*)\]", r"<\1>"),
)
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[a-z][\w:.-]*+)(?:\s[^<>()]*?)?(?P<empty>/?)>", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def without_thinking(reply: str, purpose: str) -> str:
    """The text outside all thinking, or only that in the tags for an answer, if there are such.

    `purpose` is what was asked for, "goal" or "plan". A tag of that name holds the answer too.
    """
    answer_tags = {*_ANSWER_TAGS, purpose}
    text = _outside_thinking(_plainly_tagged(reply), answer_tags)
    answers = re.findall(r"<answer>((?:(?!</?answer>).)*)", text, re.DOTALL)
    answers = [answer.strip() for answer in answers if answer.strip()]
    return "\n\n".join(dict.fromkeys(answers)) or re.sub(r"</?answer>", "", text).strip()


def _plainly_tagged(reply: str) -> str:
    text = _COMMENT.sub("", reply)
    # A word in square brackets is a tag only if it is also closed.
    for name in set(re.findall(r"\[/([A-Za-z_]+)\]", text)):
        text = text.replace(f"[{name}]", f"<{name}>")
    for spelling, plain in _SPELLINGS:
        text = re.sub(spelling, plain, text, flags=re.IGNORECASE)
    return text


def _outside_thinking(text: str, answer_tags: Collection[str]) -> str:
    """All tags for an answer become `<answer>`, and no other tag is left."""
    kept: list[str] = []
    position = 0
    while tag := _TAG.search(text, position):
        kept.append(text[position : tag.start()])
        position = tag.end()
        name = tag["name"].lower().replace("-", "_")
        if name in answer_tags:
            kept.append(f"<{tag['closes']}answer>")
        elif name in _BREAK_TAGS:
            kept.append("\n")
        elif name in _LAYOUT_TAGS or tag["empty"]:
            continue
        elif tag["closes"]:  # It was opened by the server's template, so all before it was thinking.
            kept.clear()
        else:
            kept.append("\n")
            position = _end_of(tag["name"], text, position)
    return "".join([*kept, text[position:]])


def _end_of(name: str, text: str, start: int) -> int:
    """Where the tag that was opened just before `start` is closed. One that never is takes all the rest."""
    closing = re.compile(rf"</{re.escape(name)}\s*>", re.IGNORECASE).search(text, start)
    return closing.end() if closing else len(text)
