"""Tasks beside SimPy's processes. SimPy's own environment gives the order to expect."""

from random import Random

import pytest
import simpy

from pqsim.model.hardware.environment import UNTIL_WOKEN, Environment


def sleeper(env, log, name, delays_s):
    for delay_s in delays_s:
        log.append((env.now, name))
        yield delay_s


def as_process(env, work):
    for delay_s in work:
        yield env.timeout(delay_s)


def history(env, seed, start):
    """Who ran in each step. Delays are whole seconds, so that many fall due together."""
    rng = Random(seed)
    log = []

    def parent(name):
        yield env.timeout(rng.randrange(3))
        children = [sleeper(env, log, (name, n), rng.choices([0.0, 1.0, 2.0], k=5)) for n in range(3)]
        yield env.all_of([start(rng.random() < 0.5, child) for child in children])
        log.append((env.now, name))

    for name in range(4):
        env.process(parent(name))
    while env.peek() < float("inf"):
        env.step()
        log.append("step")
    return log


@pytest.mark.parametrize("seed", range(10))
def test_tasks_take_the_same_steps_in_the_same_order_as_processes(seed):
    plain = simpy.Environment()
    expected = history(plain, seed, lambda _, work: plain.process(as_process(plain, work)))
    env = Environment()
    mixed = history(env, seed, lambda is_task, work: env.start(work) if is_task else env.process(as_process(env, work)))
    assert mixed == expected


@pytest.mark.parametrize("delays_s", [[], [0.0], [1.0, 2.0]])
def test_work_that_a_process_performs_takes_no_step_beyond_its_sleeps(delays_s):
    env = Environment()
    ends_s = []

    def process():
        yield from env.perform(sleeper(env, [], "", delays_s))
        ends_s.append(env.now)

    env.process(process())
    env.advance(1 + len(delays_s))
    assert ends_s == [sum(delays_s)]


def test_a_woken_task_goes_on_after_what_is_already_due():
    env = Environment()
    log = []
    waiting = []

    def wait():
        waiting.append(env.task)
        yield UNTIL_WOKEN
        log.append((env.now, "woken"))

    env.start(wait())
    env.timeout(2).callbacks.append(lambda _: waiting.pop().wake())
    env.timeout(2).callbacks.append(lambda _: log.append((env.now, "due")))
    env.advance(100)
    assert log == [(2, "due"), (2, "woken")]


@pytest.mark.parametrize("start", [Environment.start, Environment.process])
def test_a_fault_ends_the_run(start):
    def faulty():
        yield from ()
        raise KeyError("fault")

    env = Environment()
    start(env, faulty())
    with pytest.raises(KeyError, match="fault"):
        env.run()


def test_no_task_sleeps_back_in_time():
    env = Environment()
    env.start(sleeper(env, [], "", [-1.0]))
    with pytest.raises(ValueError, match="Negative delay"):
        env.run()
