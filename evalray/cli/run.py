"""`evalray run`."""

import shlex

from evalray import api
from evalray.cli.output import print_table, printable
from evalray.cli.progress import Bar
from evalray.pipeline.config import Config
from evalray.pipeline.overrides import load_config
from evalray.pipeline.sweeps import expand

_COUNTS = ("planned", "scored", "failed", "unsupported", "harness_faults", "pending", "degraded", "cut_off")
_REASONS = (
    "SELECT count(*), reason FROM samples WHERE outcome IN ? AND reason IS NOT NULL GROUP BY ALL "
    "ORDER BY 1 DESC, 2 LIMIT 3"
)
_SPENDING = (
    "SELECT role, called_model AS model, sum(calls)::BIGINT AS calls, sum(prompt_tokens)::BIGINT AS tokens_in, "
    "sum(completion_tokens)::BIGINT AS tokens_out, CASE WHEN count(cost) = count(*) THEN sum(cost) END AS cost "
    "FROM spending GROUP BY role, called_model ORDER BY role = 'ping', role, model"
)
_TEST_FAULTS = "SELECT DISTINCT text FROM logs WHERE kind = 'test_fault' ORDER BY text"
_NAMED_TESTS = 20
_WORST = "SELECT model, task_id FROM samples WHERE score IS NOT NULL ORDER BY score, model, task_id LIMIT 1"
_EXAMPLE = "SELECT model, task_id, kind, element, detail FROM findings LIMIT 20"


def command(overrides: list[str], multirun: bool = False) -> int:
    if multirun:
        return _sweep(expand(overrides))
    config = load_config(overrides)
    run = _run(config)
    print(f"\nRun {run.id} is in {printable(config.store)}. Try:")
    worst = [row.values() for row in api.sql(run.store, _WORST).to_pylist()]
    for name, *rest in (("leaderboard",), *(("explain", *sample) for sample in worst), ("view",), ("sql", _EXAMPLE)):
        dashes = ["--"] if any(word.startswith("-") for word in (config.store, *rest)) else []
        print(f"  {printable(shlex.join(['evalray', name, *dashes, config.store, *rest]))}")
    _print_faults(run, config)
    return 0 if run.complete and run.tested else 1


def _sweep(choices: list[list[str]]) -> int:
    """One run after another. The settings of all are checked before the first starts."""
    configs = [load_config(overrides) for overrides in choices]
    for config in configs:
        config.require_roles()
        config.chats()
    varying = [at for at, values in enumerate(zip(*choices, strict=True)) if len(set(values)) > 1]
    ended: list[tuple[api.Run, str]] = []
    for number, (overrides, config) in enumerate(zip(choices, configs, strict=True), 1):
        label = " ".join(_shown(overrides[at]) for at in varying)
        print(printable(f"Run {number} of {len(configs)}: {label}"))
        ended.append((run := _run(config), label))
        _print_faults(run, config)
        print()
    print_table(["run", "complete", "settings"], [[run.id, run.complete, label] for run, label in ended])
    return 0 if all(run.complete and run.tested for run, _ in ended) else 1


def _shown(override: str) -> str:
    """An address can hold a password."""
    return override.partition("=")[0] + "=…" if "base_url" in override else override


def _run(config: Config) -> api.Run:
    with Bar() as bar:
        run = api._run(config, lambda note: print(printable(note), flush=True), bar.watch)
    counts = [name for name in _COUNTS if name in _COUNTS[:3] or any(row[name] for row in run.summary)]
    print_table(
        ["model", "rubric", "score", "coverage", *(name.removeprefix("harness_") for name in counts)],
        [
            [row["model"], row["rubric"], _rounded(row["mean_score"], 1), _rounded(row["median_coverage"], 2)]
            + [row[name] for name in counts]
            for row in run.summary
        ],
    )
    if config.called and (spent := api.sql(run.store, _SPENDING)):
        print()
        print_table(spent.column_names, [list(row.values()) for row in spent.to_pylist()])
    return run


def _print_faults(run: api.Run, config: Config) -> None:
    nothing = "Nothing was tested. " * (run.complete and not run.tested)
    _print_reasons(run, "Some scores carry a flag, in `samples.reason`.", "scored")
    _print_reasons(run, f"{nothing}Some samples are unsupported, and have no score.", "unsupported")
    if config.tests and (faults := api.sql(run.store, _TEST_FAULTS)["text"].to_pylist()):
        print(f"\n{len(faults)} Playwright tests gave no verdict. They are in `logs`, with the kind 'test_fault'.")
        for fault in faults[:_NAMED_TESTS]:
            print(f"  {printable(fault)}")
    if not run.complete:
        print("\nSome samples have no result, through no fault of the apps. Repeat the command to retry them.")
        if config.responses:
            print("Where a row of responses= holds an error, add a row with the answer first.")
        _print_reasons(run, "", "harness_fault", "pending")


def _print_reasons(run: api.Run, heading: str, *outcomes: str) -> None:
    reasons = api.sql(run.store, _REASONS, [list(outcomes)]).to_pylist()
    if reasons and heading:
        print(f"\n{heading}")
    for count, reason in map(dict.values, reasons):
        print(f"  {count}: {printable(reason)}")


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
