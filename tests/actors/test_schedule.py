from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.actors.capacity import spread
from evalray.actors.schedule import ATTEMPTS, Schedule
from evalray.core.samples import Answer, Sample
from evalray.core.tasks import Task
from evalray.pipeline.plan import id_of


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.booleans(), max_size=12), st.integers(1, 3), st.integers(1, 5), st.randoms(use_true_random=True))
def test_only_the_samples_that_kill_workers_are_given_up(fatal, workers, capacity, chance):
    samples = [Sample(model="fatal" if kills else "m", task=Task(id=str(at))) for at, kills in enumerate(fatal)]
    schedule = Schedule({queue: [each for each in samples if each.model == queue] for queue in ("m", "fatal")})
    held = {worker: [] for worker in range(workers)}
    settled, hopeless, dealt = [], [], []
    for _ in range(1000):
        worker = chance.randrange(workers)
        taken = schedule.take(worker, {"m": capacity, "fatal": 1}, capacity - len(held[worker]))
        held[worker] += taken
        dealt += taken
        if chance.random() < 0.3:
            continue
        if any(each.model == "fatal" for each in held[worker]):
            hopeless += schedule.lose(worker)
            held[worker] = []
        elif held[worker]:
            settled.append(held[worker].pop())
            schedule.settle(worker, [id_of(settled[-1])])
    assert schedule.finished
    assert sorted(map(id_of, settled)) == sorted(id_of(each) for each in samples if each.model == "m")
    assert sorted(map(id_of, hopeless)) == sorted(id_of(each) for each in samples if each.model == "fatal")
    assert all(dealt.count(each) == ATTEMPTS for each in hopeless)


def test_samples_are_read_a_window_at_a_time_and_the_slowest_start_first():
    texts = {5: "a longer page", 9: "requestAnimationFrame"}
    samples = (Sample(model="m", task=Task(id=str(at)), answer=Answer(text=texts.get(at, ""))) for at in range(1000))
    assert [each.task.id for each in Schedule({None: samples}).take(0, {None: 5}, 3)] == ["9", "5", "0"]
    assert len(list(samples)) == 1000 - 128


def test_a_sample_is_not_blamed_for_the_nodes_that_leave_under_it():
    sample = Sample(model="m", task=Task(id="a"))
    schedule = Schedule({"m": [sample]})
    for worker in range(2 * ATTEMPTS):
        assert (schedule.take(worker, {"m": 1}, 1), schedule.lose(worker, blame=False)) == ([sample], [])


def test_workers_follow_the_cores_and_reach_every_node():
    assert spread({"big": 8, "small": 2}, 10) == {"big": 8, "small": 2}
    assert spread({"big": 8, "small": 2}, 2) == {"big": 1, "small": 1}
    assert spread({"big": 8, "small": 2}, 20) == {"big": 16, "small": 4}
