"""A node's processors alone, against times worked by hand."""

from random import Random

import pytest
from pytest import approx

from pqsim.model.hardware.cpu import Cpu
from pqsim.model.hardware.environment import Environment
from tests.model.cases import case


class Node:
    """Processors of 1 GHz, with no contention for memory."""

    def __init__(self, switch_cycles=0, **spec):
        self.env = Environment()
        self.cpu = Cpu(self.env, "cpu", case(cpu={"cores": 1} | spec).hardware, 0, switch_cycles)

    def start(self, *bursts):
        """Each burst is its start and its work. Its process returns its end and its time on CPU."""
        return [self.env.process(self._process(*burst)) for burst in bursts]

    def ends_s(self, *bursts):
        processes = self.start(*bursts)
        self.env.run()
        return [process.value[0] for process in processes]

    def _process(self, start_s, work_s):
        on_cpu_s = []

        def burst():
            on_cpu_s.append((yield from self.cpu.run(work_s, self.env.now)))

        yield self.env.timeout(start_s)
        yield from self.env.perform(burst())
        return self.env.now, on_cpu_s[0]


def random_bursts(count):
    rng = Random(0)
    return [(rng.uniform(0, count / 2), rng.expovariate(1)) for _ in range(count)]


@pytest.mark.parametrize(
    ("cores", "bursts", "ends_s"),
    [
        pytest.param(1, [(0, 2), (3, 1)], [2, 4], id="apart"),
        pytest.param(1, [(0, 1), (0, 1)], [2, 2], id="alike"),
        pytest.param(1, [(0, 1), (0, 2), (0, 3)], [3, 5, 6], id="each that ends speeds up the rest"),
        pytest.param(1, [(0, 4), (1, 1)], [5, 3], id="a short one overtakes"),
        pytest.param(1, [(0, 0.4), (0.3, 0.5)], [0.5, 0.9], id="times that round"),
        pytest.param(1, [(0, 1), (1, 1)], [1, 2], id="one starts as another ends"),
        pytest.param(1, [(0, 2), (1, 0)], [2, 1], id="no work"),
        pytest.param(4, [(0, 3)], [3], id="one burst cannot use two cores"),
        pytest.param(2, [(0, 1), (0, 2)], [1, 2], id="a core each"),
        pytest.param(2, [(0, 2), (0, 4), (0, 4)], [3, 5, 5], id="three on two cores"),
    ],
)
def test_bursts_share_the_cores_equally(cores, bursts, ends_s):
    assert Node(cores=cores).ends_s(*bursts) == approx(ends_s)


def test_any_bursts_end_as_processor_sharing_says():
    """The reference takes each burst's remaining work down from one start or end to the next."""
    bursts = sorted(random_bursts(200))
    due = list(enumerate(bursts))
    left_s, ends_s, now_s = {}, {}, 0
    while due or left_s:
        speed = min(1, 2 / max(1, len(left_s)))
        step_s = min([work_s / speed for work_s in left_s.values()] + [start_s - now_s for _, (start_s, _) in due[:1]])
        now_s += step_s
        left_s = {number: work_s - speed * step_s for number, work_s in left_s.items()}
        ends_s |= {number: now_s for number, work_s in left_s.items() if work_s < 1e-12}
        left_s = {number: work_s for number, work_s in left_s.items() if number not in ends_s}
        if due and due[0][1][0] <= now_s + 1e-12:
            number, (_, left_s[number]) = due.pop(0)
    assert Node(cores=2).ends_s(*bursts) == approx([ends_s[number] for number in range(200)])


@pytest.mark.parametrize(("running", "cores_worth"), [(1, 1), (2, 2), (3, 2.25), (4, 2.5), (10, 2.5)])
def test_each_second_thread_adds_its_yield(running, cores_worth):
    node = Node(cores=2, threads_per_core=2, thread_yield=0.25)
    assert node.ends_s(*[(0, 1)] * running) == approx([running / cores_worth] * running)


@pytest.mark.parametrize(("threads", "end_s", "on_cpu_s"), [(1, 2, 1), (2, 1.6, 1.6)])
def test_time_on_cpu_includes_a_shared_core_but_not_the_run_queue(threads, end_s, on_cpu_s):
    node = Node(threads_per_core=threads, thread_yield=0.25)
    _, second = node.start((0, 10), (0, 1))
    assert node.env.run(second) == approx((end_s, on_cpu_s))
    assert node.cpu.wait_s == approx(end_s - on_cpu_s)


@pytest.mark.parametrize(("running", "end_s"), [(2, 1), (4, 2.2)])
def test_context_switches_cost_only_when_processes_outnumber_the_threads(running, end_s):
    """A switch of 1 ms in each slice of 10 ms."""
    node = Node(switch_cycles=1e6, cores=2, time_slice="10 ms")
    assert node.ends_s(*[(0, 1)] * running) == approx([end_s] * running)


@pytest.mark.parametrize(("cores", "running", "end_s"), [(1, 1, 2), (1, 3, 6), (4, 2, 1), (4, 3, 1.5), (4, 8, 4)])
def test_background_load_keeps_its_half_however_many_compete(cores, running, end_s):
    node = Node(cores=cores)
    node.cpu.add_background(0.5)
    assert node.ends_s(*[(0, 1)] * running) == approx([end_s] * running)


def test_background_load_slows_a_burst_only_while_it_lasts():
    """Of 4 s of work, 1 s is done before it, 1 s in its 4 s, and 2 s after it."""
    node = Node()
    (process,) = node.start((0, 4))
    for at_s, share in (1, 0.75), (5, -0.75):
        node.env.run(at_s)
        node.cpu.add_background(share)
    assert node.env.run(process)[0] == approx(7)
    assert (node.cpu.background_s(7), node.cpu.used_s(7)) == approx((3, 7))


def test_more_background_load_than_there_is_cpu_does_not_halt_a_burst():
    node = Node()
    node.cpu.add_background(1.5)
    assert node.ends_s((0, 1)) == approx([100])
    assert node.cpu.used_s(100) == approx(100)


def test_use_counts_only_the_work_done_so_far():
    """Both cores are busy for 2 s, and one for 4 s more."""
    node = Node(cores=2)
    node.start((0, 2), (0, 6))
    used_s = []
    for at_s in 1, 2, 4, 6, 9:
        node.env.run(at_s)
        used_s.append(node.cpu.used_s(at_s))
    assert used_s == approx([1, 2, 3, 4, 4])


def test_reading_the_use_never_changes_an_outcome():
    bursts = random_bursts(200)
    watched = Node(cores=2)
    watched.cpu.add_background(0.1)
    processes = watched.start(*bursts)
    used_s = [0]
    while any(process.is_alive for process in processes):
        watched.env.run(watched.env.now + 0.07)
        used_s.append(watched.cpu.used_s(watched.env.now))
        assert -1e-9 <= used_s[-1] - used_s[-2] <= 0.07 + 1e-9

    unwatched = Node(cores=2)
    unwatched.cpu.add_background(0.1)
    assert [process.value[0] for process in processes] == unwatched.ends_s(*bursts)
    assert used_s[-1] == approx(sum(work_s for _, work_s in bursts) / 2 + 0.1 * watched.env.now)
