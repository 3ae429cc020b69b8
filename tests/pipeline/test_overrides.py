import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.outcomes import UsageError
from evalray.pipeline.overrides import load_config

quick = settings(derandomize=True, database=None, deadline=None, max_examples=12)
paths = st.text("ab ,='\"[]{}()$\\*?~#:/.数é", max_size=12).map(lambda middle: f"x{middle}\udcff${{y}}")
names = st.from_regex(r"[a-c0-9][a-c0-9/.:@+_数-]{0,8}", fullmatch=True)


@quick
@given(paths)
def test_a_path_is_taken_as_typed(path):
    config = load_config([f"store={path}", f"tasks='{path}'"], {"responses": path})
    assert (config.store, config.tasks, config.responses) == (path, path, path)
    assert json.loads(config.storable().encode())["store"] == path.replace("\udcff", "\ufffd")


@quick
@given(st.lists(names, min_size=1, max_size=3, unique=True))
@pytest.mark.slow
def test_a_model_name_is_taken_as_typed(models):
    own = [f"endpoints.{name}.parameters.seed={at}" for at, name in enumerate(models)]
    config = load_config([f"models=[{', '.join(models)}]", f"judge={models[0]}", *own])
    assert (list(config.models), config.judge) == (models, models[0])
    assert [config.endpoint(name).parameters for name in models] == [{"seed": at} for at in range(len(models))]


@settings(quick, max_examples=40)
@given(
    st.sampled_from(["", "+", "++", "~"]),
    st.sampled_from(
        [
            *("", "store", "models", "samples", "seed", "recipe", "recipe.judge", "recipe.explore", "recipe.name"),
            *("browser", "columns", "endpoints", "endpoints.default", "endpoints.default.parameters", "assets"),
        ]
    ),
    st.sampled_from(["", "null", "1", "a,b", "[", "[a]", "{}", "{a:1}", "${x}", "???", "'", "range(1,3)", "\udcff"]),
)
@pytest.mark.slow
def test_any_override_gives_settings_or_a_message(prefix, key, value):
    try:
        said = load_config([f"{prefix}{key}={value}"]).storable()
    except UsageError as error:
        said = str(error)
    assert said.strip()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("respones=x", "Did you mean 'responses'"),
        ("--tasks=x", "Write tasks=VALUE"),
        ("+respones=x", "Did you mean 'responses'"),
        ("offline=true", "Did you mean 'assets.offline'"),
        ("browser.clok=real", "Did you mean 'browser.clock'"),
        ("recipe=check", "Did you mean 'checks'"),
        ("recipe.explore.checks.share_load=false", "Did you mean 'share_loads'"),
        ("recipe.explore.check.share_loads=false", "not a stage of this recipe"),
        ("recipe.judge._target_=no.Such", "cannot be imported"),
        ("recipe.judge._target_=pathlib.Path", "is not a stage"),
        ("endpoints.gpt-4.1.base_ulr=x", "Did you mean 'base_url'"),
        ("endpoints.gpt-4.2.retries=1", "Did you mean 'gpt-4.1'"),
        ("endpoints.gpt-4.1.parameters.n=2", "set `samples`"),
        ("endpoints=missing.yaml", "missing.yaml cannot be read"),
        ("samples=0", "samples: .* greater than or equal to 1"),
        ("workers=two", "workers: .* integer"),
        ("browser.clock=fast", "'virtual' or 'real'"),
        ("browser.timezone=Asia/Tokio", "Did you mean 'Asia/Tokyo'"),
        ("models=[a,a]", "names a twice"),
        ("models=[a,,b]", "empty name"),
        ("models=[a", "not closed"),
        ("models=[a\udcff]", "not UTF-8"),
        ("store=", "has no value"),
        ("store=null", "store: "),
        ("tasks.jsonl", "not a key=value"),
    ],
)
def test_a_mistake_is_named(override, message):
    with pytest.raises(UsageError, match=message):
        load_config(["recipe=checks", "models=[gpt-4.1]", override])


@pytest.mark.parametrize(
    ("value", "models"),
    [("a", ["a"]), ("a,b", ["a", "b"]), ("[]", []), ("[1.50, 007]", ["1.50", "007"]), ("['a,b',\"c\"]", ["a,b", "c"])],
)
def test_lists_of_models(value, models):
    assert list(load_config([f"models={value}"]).models) == models


def test_an_override_wins_over_the_file_and_a_model_over_the_default(tmp_path):
    file = tmp_path / "my endpoints.yaml"
    file.write_text("default: {retries: 1, parameters: {top_p: 0.5, seed: 1}}\na.b: {retries: 2}\nunused: {retries: 3}")
    config = load_config(
        ["endpoints.a.b.retries=4", "endpoints.a.b.parameters={seed:2}", f"endpoints={file}", "models=a.b"]
    )
    assert (config.endpoint("a.b").retries, config.endpoint("a.b").parameters) == (4, {"top_p": 0.5, "seed": 2})


@pytest.mark.parametrize("text", ["m: {base_url: http://u:hunter2@h", "m: {api_key: hunter2}"])
def test_an_error_quotes_no_credential(tmp_path, text):
    (tmp_path / "e.yaml").write_text(text)
    with pytest.raises(UsageError) as caught:
        load_config([f"endpoints={tmp_path}/e.yaml"])
    assert "hunter2" not in str(caught.value)


def test_a_key_pasted_in_place_of_its_variable_is_not_stored():
    assert "sk-secret" not in load_config(["agent=a", "endpoints.a.api_key_env=sk-secret"]).storable()


def test_settings_from_python():
    prompt = "Write `${name}`, as is."
    config = load_config(
        ["recipe=checks"],
        {
            "tasks": Path("t"),
            "seed": 7,
            "models": ["a.b"],
            "browser": {"per_worker": 1},
            "recipe": {"generate": {"system_prompt": prompt}},
            "endpoints": {"a.b": {"parameters": {"stop": ["${"]}}},
        },
    )
    assert (config.tasks, config.browser.seed, config.browser.per_worker) == ("t", 7, 1)
    assert (config.recipe.generate.system_prompt, config.endpoint("a.b").parameters) == (prompt, {"stop": ["${"]})
    with pytest.raises(UsageError, match="Did you mean 'workers'"):
        load_config([], {"worker": 1})
