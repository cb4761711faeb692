extends: cpu-bound.yml
hardware:
  cpu: {cores: 8, threads_per_core: 2}

case:
  title: PostgreSQL parallel export, 1 to 8 workers
  credit: Command Prompt, Inc., "pgcolumnar benchmarks", MIT licence
  about: >-
    Fifty million cached rows written to Parquet, on the same host as the load. Nearly linear, and so an easy case.
  parallelism: dop
  fits:
    - {dop: [1, 2, 4]}
  columns: [dop, elapsed_s]
  runs:
    - [1, 71.9]
    - [2, 36.6]
    - [4, 19.4]
    - [8, 10.2]
