"""A run in its store: what is planned, what is done, and the commits that say so."""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice

from evalray.assets.npm import REGISTRY_MISS
from evalray.core.code import rules_version
from evalray.core.outcomes import Outcome
from evalray.pipeline.config import Config
from evalray.pipeline.evaluation import Result
from evalray.pipeline.plan import Plan, SampleId
from evalray.pipeline.rows import result_rows, spending_rows, task_row
from evalray.pipeline.salvage import salvage_answers, salvage_spending
from evalray.storage import rebuilding
from evalray.storage.compaction import compact
from evalray.storage.damage import Damage, damage_error, describe
from evalray.storage.declaring import declarations_of, declare
from evalray.storage.evidence import CITED, clear_damaged_packs, lost_evidence, require_evidence, stages_were_lost
from evalray.storage.inspection import THOROUGH, run_damage
from evalray.storage.reader import Reader
from evalray.storage.schemas import PACKED
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts

_TASKS_PER_PART = 5000
_DONE = "SELECT model, task_id, sample FROM samples WHERE outcome IN ?"
# A package can reach the registry, or its mirror, later. While it has not, the stored exploration still serves.
_MISSED = (
    "SELECT model, task_id, sample FROM samples WHERE outcome = 'build_failed' AND reason LIKE ? "
    "UNION SELECT model, task_id, sample FROM requests WHERE detail LIKE ?"
)


class Ledger:
    """Used while holding the store's lease."""

    def __init__(self, store: Store, run_id: str) -> None:
        self.store = store
        self.run_id = run_id
        self._warn(rebuilding.restore_commit(store, run_id), "The last commit that can be read takes its place.")
        self._committer = Committer(store, run_id)

    def begin(self, config: Config, plan: Plan) -> set[SampleId]:
        """Start or resume the run, and rebuild what it has lost. Returns the samples that need no more work."""
        store, run_id = self.store, self.run_id
        declare(store, run_id, declarations_of(config.recipe.parts()))
        packs = {folder: clear_damaged_packs(store.backend, folder) for folder in PACKED}
        others = store.run_ids()[::-1] if stages_were_lost(store, packs["stages"]) else []

        def salvage(left: Iterable[SampleId]) -> None:
            salvage_answers(store, run_id, [run for run in others if run != run_id], config, plan, left)

        lost_starts = rebuilding.restore_starts(store, run_id)
        self._warn(lost_starts, "The run gets a new row.")
        if not (lost_starts or run_id in store.run_ids() or store.sources(run_id, ["samples"])["samples"].names):
            self.commit(self._write_plan(config, plan))
            store.start(run_id, rules_version(), config.storable())
            salvage(plan.ids)
            return set()
        for _ in range(2):  # a rebuild that was stopped hides any other damage
            if damage := run_damage(store, run_id, THOROUGH):
                self._warn(damage, "The run's rows are made again from its stored stages.")
                salvage(plan.ids)
                self._start_over(config, plan, damage)
            else:
                break
        store.start(run_id, rules_version(), config.storable())
        if bare := self._without_evidence(packs):
            salvage(bare)
            self._reopen(config, plan, bare)
        done = self._samples(_DONE, [[outcome.value for outcome in Outcome if outcome.final]])
        if len(done) == len(plan.ids) and (missed := self._samples(_MISSED, [f"%{REGISTRY_MISS}%"] * 2)):
            salvage(missed)
            self._reopen(config, plan, missed)
            done -= missed
        salvage(sample for sample in plan.ids if sample not in done)
        return done

    def _warn(self, damage: Damage, remedy: str) -> None:
        if damage:
            logging.getLogger("evalray").warning("%s. %s", describe(self.store.backend, damage), remedy)

    def _start_over(self, config: Config, plan: Plan, damage: Damage) -> None:
        spending = spending_rows(salvage_spending(self.store, self.run_id)) if rebuilding.lost_spending(damage) else []
        parts = self._write_plan(config, plan) + write_parts(self.store, self.run_id, {"spending": spending})
        rebuilding.start_over(self._committer, damage, parts)

    def _without_evidence(self, packs: dict[str, Damage]) -> set[SampleId]:
        samples: set[SampleId] = set()
        for folder in CITED:
            if (loss := lost_evidence(self.store, self.run_id, folder, packs[folder])).samples:
                self._warn(loss.packs, f"{len(loss.samples)} samples are done again.")
                samples |= loss.samples
        return samples

    def _reopen(self, config: Config, plan: Plan, samples: set[SampleId]) -> None:
        compact(self.store, self.run_id, self._committer)
        rebuilding.take_out(self._committer, samples, self._write_pending(config, plan, samples))

    def _samples(self, query: str, parameters: Sequence[object]) -> set[SampleId]:
        with Reader(self.store, self.run_id) as reader:
            found = reader.query(query, parameters)
        return set(zip(*(column.to_pylist() for column in found.columns), strict=True))

    def _write_pending(self, config: Config, plan: Plan, samples: Iterable[SampleId]) -> list[str]:
        rubrics = {name: config.rubric(task) for name, task in plan.tasks.items()}
        pending = [
            {"model": model, "task_id": name, "sample": index, "outcome": "pending", "rubric": rubrics[name]}
            for model, name, index in samples
        ]
        return write_parts(self.store, self.run_id, {"samples": pending})

    def _write_plan(self, config: Config, plan: Plan) -> list[str]:
        parts = self._write_pending(config, plan, plan.ids)
        tasks = map(task_row, plan.tasks.values())
        while some := list(islice(tasks, _TASKS_PER_PART)):
            parts += write_parts(self.store, self.run_id, {"tasks": some})
        return parts

    def commit(self, parts: Sequence[str]) -> None:
        self._committer.commit(parts)

    def record(self, results: Sequence[Result]) -> None:
        self.commit(write_parts(self.store, self.run_id, result_rows(results)))

    def finish(self) -> None:
        self._committer.settle()
        if damage := run_damage(self.store, self.run_id):  # or compaction would write a table without its lost rows
            raise damage_error(self.store.backend, damage, self.run_id)
        compact(self.store, self.run_id, self._committer)
        for folder in PACKED:
            damage = clear_damaged_packs(self.store.backend, folder, quick=True)
            if folder in CITED:
                require_evidence(self.store, self.run_id, folder, damage)
