"""A run's totals, counted as an AWR report counts them."""

from pqsim.model.execution.accounts import Traffic
from pqsim.model.result import Job, Load, running_s
from pqsim.model.workload.run import Run

_IDLE_EVENTS = ("PX Deq", "SQL*Net message from client")


def load(run: Run, jobs: tuple[Job, ...]) -> Load:
    recorder = run.recorder
    cpu = run.site.scenario.hardware.cpu
    cpu_s = recorder.time.cpu_s
    db_time_s = sum(time_s for event, time_s in recorder.time.waits_s.items() if not event.startswith(_IDLE_EVENTS))
    traffic = Traffic()
    for each in recorder.traffic.values():
        traffic.add(each)
    for job in run.jobs.values():
        if not (background := job.background):
            continue
        if background.spec.owner == "sessions":
            threads = len(background.nodes) * cpu.cores * cpu.threads_per_core
            own_cpu_s = background.spec.cpu * threads * (job.end_s - job.start_s)
            reads = sum(count for kind, count in background.issued.items() if not kind.write)
            cpu_s += own_cpu_s
            db_time_s += own_cpu_s + background.response_s * reads / (background.requests or 1)
        elif background.spec.owner == "container":
            for kind, count in background.issued.items():
                traffic.count(kind.write, -count, -count * kind.size_bytes)
    elapsed_s = running_s(jobs)
    totals = traffic.read_bytes, traffic.written_bytes, traffic.reads, traffic.writes, recorder.redo_bytes
    return Load(elapsed_s, db_time_s, cpu_s, *(max(0.0, total) / (elapsed_s or 1) for total in totals))
