import io
import json
import struct
import zipfile
import zlib

import pyarrow as pa
import pytest

from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer
from evalray.core.tasks import Task
from evalray.formats import read_responses, read_tasks


def completion(*texts, model="m", finish="stop"):
    choices = [{"message": {"role": "assistant", "content": text}, "finish_reason": finish} for text in texts]
    return {"object": "chat.completion", "model": model, "choices": choices}


def openai_line(name, body, status=200):
    return {"id": "batch_req_1", "custom_id": name, "response": {"status_code": status, "body": body}, "error": None}


def expired(name):
    return {"id": "batch_req_2", "custom_id": name, "response": None, "error": {"code": "expired", "message": "Late."}}


def gemini(*parts, finish="STOP"):
    return {"modelVersion": "m", "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}]}


def responses_body(status, **more):
    output = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "hm"}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "page"}]},
    ]
    return {"object": "response", "model": "m", "status": status, "error": None, "output": output, **more}


BLOCKS = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "pa"}, {"type": "text", "text": "ge"}]
CLAUDE = {"type": "message", "role": "assistant", "model": "m", "content": BLOCKS, "stop_reason": "end_turn"}
THOUGHT = {"text": "hm", "thought": True}
USER = {"role": "user", "content": "A clock."}


@pytest.mark.parametrize(
    ("row", "finish"),
    [
        (openai_line("t", responses_body("completed")), "stop"),
        (
            openai_line("t", responses_body("incomplete", incomplete_details={"reason": "max_output_tokens"})),
            "max_output_tokens",
        ),
        ({"custom_id": "t", "result": {"type": "succeeded", "message": CLAUDE}}, "end_turn"),
        ({"key": "t", "response": gemini(THOUGHT, {"text": "page"}, finish="MAX_TOKENS")}, "MAX_TOKENS"),
        ({"status": "", "request": {"labels": {"id": "t"}}, "response": gemini(THOUGHT, {"text": "page"})}, "STOP"),
        ({"id": "t", "response": json.dumps(CLAUDE)}, "end_turn"),
        ({"task_id": "t", "id": "msg_1", **CLAUDE}, "end_turn"),
        ({"id": "t", "model": "m", "response": BLOCKS}, None),
        ({"id": "t", "model": "m", "response": json.dumps(BLOCKS)}, None),
        ({"id": "t", "model": "m", "response": repr(BLOCKS)}, None),
        ({"id": "t", "model": "m", "messages": [USER, {"role": "assistant", "content": BLOCKS}]}, None),
    ],
)
def test_every_api_gives_the_text_apart_from_the_reasoning(save, row, finish):
    [response] = read_responses(save({"file.jsonl": [row]}))
    assert (response.key, response.answer) == (("m", "t", 0), Answer(text="page", reasoning="hm", finish_reason=finish))


@pytest.mark.parametrize(
    ("row", "error"),
    [
        (expired("t"), "expired: Late."),
        (openai_line("t", {"error": {"type": "busy", "message": "Later."}}, 429), "status 429: busy: Later."),
        (openai_line("t", completion("<html>", finish="content_filter")), "'content_filter'"),
        (openai_line("t", responses_body("failed", error={"message": "Down."})), "Down."),
        (openai_line("t", responses_body("cancelled")), "'cancelled'"),
        ({"custom_id": "t", "result": {"type": "errored", "error": {"error": {"message": "Full."}}}}, "Full."),
        ({"custom_id": "t", "result": {"type": "canceled"}}, "canceled"),
        ({"key": "t", "error": {"code": 8, "message": "Quota."}}, "8: Quota."),
        ({"key": "t", "response": {"promptFeedback": {"blockReason": "SAFETY"}}}, "blocked (SAFETY)"),
        ({"key": "t", "response": gemini(finish="RECITATION")}, "'RECITATION'"),
        ({"key": "t", "status": "Bad Request", "processed_time": "", "response": {}}, "Bad Request"),
        ({"id": "t", "response": None, "error": "429"}, "429"),
        ({"id": "t", "error": {"message": "Reset."}}, "Reset."),
        ({"id": "t", "response": "<html><p", "error": "The stream broke."}, "The stream broke."),
        ({"id": "t", "response": "", "status_code": 503}, "status 503"),
        ({"id": "t", "response": "", "finish_reason": "abort"}, "'abort'"),
        ({"id": "t", "response": '{"error": {"message": "No key."}}'}, "No key."),
        ({"id": "t", "response": "Error code: 429 - slow down"}, "429"),
    ],
)
def test_a_failed_request_is_an_error_and_no_empty_answer(save, row, error):
    [response] = read_responses(save({"m.jsonl": [row]}))
    assert response.key == ("m", "t", 0)
    assert error in response.answer.error


@pytest.mark.parametrize(
    "row",
    [
        {"response": ""},
        {"response": "No.", "error": "None", "status": "ok", "finish_reason": "null"},
        {"response": "<html></html>", "error": "the button does nothing", "status": "failed"},
        {"response": "a", "finish_reason": "FinishReason.STOP"},
        {"response": '[{"type": "text", "name": "a field"}]'},
    ],
)
def test_the_models_own_answer_is_left_alone(read, row):
    assert read({"m.jsonl": [{"id": "t", **row}]}) == {"m t 0": row["response"]}


def test_a_retry_replaces_an_error_in_either_order(read):
    rows = [{"id": name, "error": "429"} for name in "abcc"]
    rows = [rows[0], {"id": "a", "response": "A"}, {"id": "b", "response": "B"}, *rows[1:]]
    assert read({"m.jsonl": rows}) == {"m a 0": "A", "m b 0": "B", "m c 0": "!429"}


def test_error_files_belong_to_the_models_of_their_output_files(read):
    files = {
        "batch_1_error.jsonl": [expired("b"), expired("c")],
        "batch_1_output.jsonl": [openai_line("a", completion("A", model="x"))],
        "batch_2_error.jsonl": [expired("c")],
        "batch_2_output.jsonl": [openai_line("a", completion("A0", "A1", model="y"))],
        "retry.jsonl": [openai_line("b", completion("B", model="x"))],
        "requests.jsonl": [{"custom_id": "a", "method": "POST", "body": {"messages": [USER]}}],
    }
    late = "!expired: Late."
    assert read(files) == {"x a 0": "A", "x b 0": "B", "x c 0": late, "y a 0": "A0", "y a 1": "A1", "y c 0": late}
    with pytest.raises(UsageError, match=r"lost.jsonl:1: .* could be 'x''s or 'y''s"):
        read({"lost.jsonl": [expired("d")]})


def test_a_model_whose_requests_all_failed_is_not_given_to_its_neighbour(read):
    files = {"x.jsonl": [{"id": 1, "response": "A"}], "y.jsonl": [{"id": 1, "error": "401"}]}
    assert read(files) == {"x 1 0": "A", "y 1 0": "!401"}


def test_a_batchs_requests_are_tasks_and_not_responses(save):
    body = {"messages": [{"role": "system", "content": "Be brief."}, USER]}
    location = save({"in.jsonl": [{"custom_id": "t", "body": body}]}) + "/in.jsonl"
    assert list(read_tasks(location)) == [Task(id="t", prompt="A clock.", system_prompt="Be brief.")]
    with pytest.raises(UsageError, match=r"in.jsonl:1: this is a batch's request"):
        list(read_responses(location))


def test_a_log_without_ids_names_tasks_by_prompt_and_numbers_repeats(save):
    turns = [{"from": "system", "value": "Be brief."}, {"from": "human", "value": "A clock."}]
    rows = [{"conversations": [*turns, {"from": "gpt", "value": text}]} for text in "AB"]
    first, second = read_responses(save({"m.jsonl": rows}))
    assert first.task == second.task == Task(id=first.task_id, prompt="A clock.", system_prompt="Be brief.")
    assert [(each.index, each.answer.text) for each in (first, second)] == [(0, "A"), (1, "B")]


def test_a_row_that_only_looks_like_a_format_is_explained(read):
    with pytest.raises(UsageError, match=r"m.jsonl:1: the row looks like batch results"):
        read({"m.jsonl": [{"custom_id": "t", "result": {"type": "succeeded"}}]})


def lm_eval_row(number, doc, texts, name="none"):
    arguments = {"gen_args_0": {"arg_0": "As sent.", "arg_1": {}}}
    return {"doc_id": number, "doc": doc, "arguments": arguments, "resps": [texts], "filter": name}


def test_lm_eval_names_the_model_and_has_a_sample_for_each_repeat(save, read):
    date = "2026-01-02T03-04-05.678901"
    docs = [{"id": "clock", "question": "A clock.", "answer": "the reference"}, {"request": "A list."}]
    rows = [lm_eval_row(n, doc, ["A", "B"], name) for name in ("first", "vote") for n, doc in enumerate(docs)]
    files = {
        f"org__x/samples_apps_{date}.jsonl": rows,
        f"org__x/results_{date}.json": {"results": {"apps": {}}, "model_name": "org/x"},
        f"y/samples_apps_{date}.jsonl": [lm_eval_row(1, docs[1], ["C"])],
    }
    expected = {"org/x clock 0": "A", "org/x clock 1": "B", "org/x 1 0": "A", "org/x 1 1": "B", "y 1 0": "C"}
    assert read(files) == read(files, response="resps") == expected
    assert {each.task.prompt for each in read_responses(save({}))} == {"A clock.", "As sent."}


def test_lm_evals_likelihoods_are_no_answers(read):
    with pytest.raises(UsageError, match="holds no generated text"):
        read({"samples_x.jsonl": [lm_eval_row(0, {}, [["-1.5", "False"]])]})


def inspect_sample(epoch, content, **more):
    choice = {"message": {"role": "assistant", "content": content}, "stop_reason": "unknown"}
    return {"id": 7, "epoch": epoch, "input": [USER], "target": "the reference", "output": {"choices": [choice]}} | more


RUN = {"task": "apps", "model": "openai/m"}
SAMPLES = [
    inspect_sample(1, [{"type": "reasoning", "reasoning": "hm"}, {"type": "text", "text": "A"}], uuid="a"),
    inspect_sample(2, "attachment://f0", attachments={"f0": "B"}, uuid="b"),
    inspect_sample(3, "", error={"message": "Timed out.", "traceback": ""}, uuid="c"),
]
EPOCHS = {"openai/m 7 0": "A", "openai/m 7 1": "B", "openai/m 7 2": "!Timed out."}


def eval_file(zstandard):
    """zipfile cannot write Zstandard, so a member is stored and then relabelled in the directory."""
    members = {"header.json": {"eval": RUN}} | {f"samples/7_epoch_{each['epoch']}.json": each for each in SAMPLES}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_STORED if zstandard else zipfile.ZIP_DEFLATED) as log:
        for name, value in members.items():
            data = json.dumps(value).encode()
            log.writestr(name, pa.compress(data, "zstd", asbytes=True) if zstandard else data)
            if zstandard:
                member = log.getinfo(name)
                member.compress_type, member.file_size, member.CRC = 93, len(data), zlib.crc32(data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": {"eval": RUN, "results": {"stderr": float("nan")}, "samples": SAMPLES}},
        {"a.eval": eval_file(zstandard=False), "listing.json": {"a.eval": {"task": "apps"}}},
        {"a.eval": eval_file(zstandard=True)},
    ],
)
def test_inspect_has_a_sample_for_each_epoch(read, files):
    assert read(files) == EPOCHS


def test_inspects_retry_completes_the_first_log(read):
    retry = {"eval": RUN, "samples": [*SAMPLES[:2], inspect_sample(3, "C", uuid="d")]}
    assert read({"a.eval": eval_file(zstandard=True), "b.json": retry}) == EPOCHS | {"openai/m 7 2": "C"}


def test_an_eval_file_that_would_inflate_past_the_limit_is_refused(read):
    data = bytearray(eval_file(zstandard=True))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 2**31)
    with pytest.raises(UsageError, match=r"a.eval: it inflates past 1 GiB"):
        read({"a.eval": bytes(data)})
