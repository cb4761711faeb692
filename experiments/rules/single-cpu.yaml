claim: With one CPU, parallel query is slower, except for a plain scan of a striped table that waits on its disks.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: degree
setup: {hardware.cpu.cores: 1, hardware.cpu.threads_per_core: 1, dop: 4}
points:
  sort: {workload.main.statement: sort}
  scan: {}
tests:
  - says: A sort is slower in parallel
    measure: speedup
    of: sort
    at_most: 0.95
  - says: A striped scan is quicker in parallel
    measure: speedup
    of: scan
    at_least: 1.05
