"""A run's totals, counted as an AWR report counts them."""

from pqsim.model.execution.accounts import IDLE_WAITS, Traffic
from pqsim.model.result import Job, Load, running_s
from pqsim.model.workload.run import Run


def load(run: Run, jobs: tuple[Job, ...]) -> Load:
    recorder = run.recorder
    cpu = run.site.scenario.hardware.cpu
    cpu_s = recorder.time.cpu_s + recorder.unlisted_cpu_s
    db_time_s = sum(time_s for event, time_s in recorder.time.waits_s.items() if not event.startswith(IDLE_WAITS))
    db_time_s += recorder.unlisted_elapsed_s - recorder.time.idle_queue_s
    traffic = Traffic()
    for each in recorder.traffic.values():
        traffic.add(each)
    redo_bytes = recorder.redo_bytes
    for job in run.jobs.values():
        if not (background := job.background):
            continue
        length_s = job.end_s - job.start_s
        for kind in background.kinds:
            # Its requests count at their long-run rate, and not as one run's chance had them.
            issued = background.issued[kind]
            count = issued if job.is_overloaded else kind.per_s * length_s
            more = (0 if background.spec.owner == "container" else count) - issued
            traffic.count(kind.write, more, more * kind.size_bytes)
            redo_bytes += (count - issued) * kind.size_bytes if kind.is_redo else 0
        if background.spec.owner == "sessions":
            threads = len(background.nodes) * cpu.cores * cpu.threads_per_core
            own_cpu_s = background.spec.cpu * threads * length_s
            reads = sum(count for kind, count in background.issued.items() if not kind.write)
            cpu_s += own_cpu_s
            db_time_s += own_cpu_s + background.response_s * reads / (background.requests or 1)
    elapsed_s = running_s(jobs)
    totals = traffic.read_bytes, traffic.written_bytes, traffic.reads, traffic.writes, redo_bytes
    return Load(elapsed_s, db_time_s, cpu_s, *(max(0.0, total) / (elapsed_s or 1) for total in totals))
