extends: cpu-bound.yml
hardware:
  cpu: {cores: 8, threads_per_core: 2}

case:
  title: PostgreSQL parallel load, 1 to 16 workers
  credit: Command Prompt, Inc., "pgcolumnar benchmarks", MIT licence
  about: >-
    Twenty million rows loaded from a cached file on 8 cores with 16 threads. Self-reported medians of three runs.
  seen: shaped it
  parallelism: dop
  fits:
    - {dop: [1, 2, 4]}
    - {dop: [1, 8, 16]}
  cause: >-
    Sixteen threads gained only 9% over eight cores. Runs that use no second thread cannot show that, and four
    workers hardly load the memory bus, so the defaults for both stand.
  columns: [dop, elapsed_s]
  runs:
    - [1, 129.8]
    - [2, 67.4]
    - [4, 36.1]
    - [8, 20.6]
    - [16, 18.9]
