"""The causes that a run's measures show, each in a sentence. These only describe: nothing here feeds back."""

from pqsim.model.result import Finding, Result
from pqsim.model.summary.findings import devices, jobs, plans, storage
from pqsim.model.workload.run import Run

_FINDERS = (
    *(jobs.failures, jobs.downgrades, jobs.pool_users),
    *(plans.broadcasts, plans.bypassed_cache),
    *(storage.failures, storage.caps),
    *(devices.disks, devices.cpus, devices.waits),
    *(plans.start_up, plans.coordinator, plans.dml, plans.skew, plans.spills),
    *(devices.paging, devices.next_limit, jobs.deadlines),
)


def findings(run: Run, result: Result) -> tuple[Finding, ...]:
    return tuple(dict.fromkeys(finding for finder in _FINDERS for finding in finder(run, result)))
