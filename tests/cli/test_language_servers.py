"""The ways in which real servers differ, each played by a stand-in on loopback."""

import time

import pytest
from language_stand_in import Raw, StandIn, completion

from hwm.bridges.language.chat import BrokenOff, Chat
from hwm.bridges.language.model import LanguageModel
from hwm.errors import HwmError

pytest.importorskip("openai")

GEMINI = Raw(400, [{"error": {"code": 400, "message": 'Unknown name "seed": Cannot find field.'}}])
MISTRAL = Raw(
    422, {"message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"], "input": 0}]}}
)
OPENAI = Raw(400, {"error": {"message": "Use 'max_completion_tokens' instead.", "param": "max_tokens"}})


def ask(server, *replies, **options):
    server.replies = list(replies)
    chat = Chat(LanguageModel(server.url, max_tokens=77, **options), lambda _: None)
    try:
        return chat.ask("plan", [{"role": "user", "content": "Plan."}], 1)
    finally:
        chat.close()


@pytest.mark.parametrize(
    ("refusals", "asked"),
    [
        ([], {"seed": 0, "max_tokens": 77}),  # Ollama passes over the limit's other name.
        ([GEMINI], {"max_tokens": 77}),
        ([MISTRAL], {"max_tokens": 77}),
        ([OPENAI], {"seed": 0, "max_completion_tokens": 77}),
    ],
)
def test_each_server_gets_the_options_that_it_takes(refusals, asked):
    with StandIn() as server:
        assert ask(server, *refusals, "(pick a)") == "(pick a)"
    options = {key: value for key, value in server.requests[-1].items() if key not in ("model", "messages")}
    assert options == {"temperature": 0, **asked}


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Raw(200, {"error": {"code": 429, "message": "Said so"}}), "llm-rate-limit"),
        (Raw(200, {"error": {"code": 502, "message": "Said so"}}), "llm-endpoint"),
        (
            Raw(403, {"error": {"code": 403, "message": "Said so", "metadata": {"flagged_input": "x"}}}),
            "llm-refused",
        ),
        (
            Raw(400, {"error": {"code": "content_filter", "param": "prompt", "message": "Said so"}}),
            "llm-refused",
        ),
        (Raw(400, [{"error": {"code": 400, "message": "Said so"}}]), "llm-endpoint"),
    ],
)
def test_an_error_is_known_wherever_it_stands(reply, kind):
    with StandIn() as server, pytest.raises(HwmError, match=": Said so") as caught:
        ask(server, reply)
    assert caught.value.kind == kind


def test_a_filtered_answer_without_a_message_is_a_refusal():
    with StandIn() as server, pytest.raises(HwmError) as caught:
        ask(server, Raw(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}))
    assert caught.value.kind == "llm-refused"


def test_blanks_do_not_hold_the_limit_off():
    answer = {"choices": [{"message": {"content": "(pick a)"}, "finish_reason": "stop"}]}
    with StandIn() as server:
        assert ask(server, Raw(200, answer, blanks=2), timeout=5) == "(pick a)"
        started = time.monotonic()
        with pytest.raises(HwmError) as caught:
            ask(server, Raw(200, answer, blanks=1000), timeout=0.5)
    assert caught.value.kind == "llm-timeout" and time.monotonic() - started < 20


THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "(pick b)"}]}


def test_only_the_text_among_chunks_is_the_answer():
    chunks = [THINKING, {"type": "text", "text": "(pick"}, {"type": "text", "text": " a)"}]
    with StandIn() as server:
        assert ask(server, completion(chunks)) == "(pick a)"
        assert ask(server, completion([THINKING])) == ""
        with pytest.raises(BrokenOff, match="cut off at 77 tokens"):
            ask(server, completion([THINKING], "length"))


@pytest.mark.parametrize("chunks", [["(pick a)"], [{"text": "(pick a)"}], [{"type": "text", "text": None}]])
def test_a_list_of_anything_else_is_malformed(chunks):
    with StandIn() as server, pytest.raises(HwmError) as caught:
        ask(server, completion(chunks))
    assert caught.value.kind == "llm-malformed"


@pytest.mark.parametrize(
    "error",
    [
        {
            "message": "'max_tokens' or 'max_completion_tokens' is too large: 77. This model's maximum context "
            "length is 700 tokens and your request has 690 input tokens (77 > 700 - 690)."
        },
        {"message": "max_tokens is too large: 77. This model supports at most 64.", "param": "max_tokens"},
        {"message": "`max_tokens` must be less than or equal to `64`", "param": "max_tokens"},
        {"message": "Invalid max_tokens value, the valid range of max_tokens is [1, 64]"},
        {"message": "max_tokens above 64 is not supported"},
        {"message": "This model's maximum context length is 700 tokens. However, you requested 767 tokens"},
    ],
)
@pytest.mark.parametrize("before", [[], [OPENAI]])
def test_a_limit_that_is_too_large_is_an_error_and_is_not_dropped(before, error):
    with StandIn() as server, pytest.raises(HwmError, match="--llm-max-tokens, which is 77") as caught:
        ask(server, *before, Raw(400, {"error": error}), "(pick a)")
    assert error["message"][:40] in str(caught.value) and len(server.requests) == len(before) + 1


@pytest.mark.parametrize("form", [list, str])
def test_an_option_that_an_error_only_echoes_is_not_refused(form):
    faults = [{"type": "missing", "loc": ["body", "user"], "input": {"temperature": 0, "max_tokens": 77}}]
    with StandIn() as server, pytest.raises(HwmError, match="reported an error"):
        ask(server, Raw(422, {"detail": form(faults)}), "(pick a)")


def test_a_server_that_takes_no_limit_is_not_said_to_stop_at_ours():
    unknown = Raw(400, {"error": {"message": "Unrecognized request argument: max_completion_tokens"}})
    with StandIn() as server, pytest.raises(BrokenOff, match="the server's own limit"):
        ask(server, OPENAI, unknown, completion("(pick", "length"))


@pytest.mark.parametrize(
    "body",
    [
        [{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}],
        [{"error": {"code": 400, "message": "Renew it.", "details": [{"reason": "API_KEY_INVALID"}]}}],
        {"error": "Incorrect API key provided: no***ne."},
    ],
)
def test_a_bad_key_is_known_under_the_status_of_a_bad_request(body):
    with StandIn() as server, pytest.raises(HwmError, match=r"(?s)HTTP 400.*HWM_LLM_KEY") as caught:
        ask(server, Raw(400, body))
    assert caught.value.kind == "llm-key"
