extends: cpu-bound.yml
hardware:
  cpu: {cores: 20, threads_per_core: 2, clock: 2.2 GHz}
workload:
  users: {statement: work}

case:
  title: Oracle 19c cached reads, 1 to 40 sessions
  credit: Luca Canali, "Oracle load testing with SLOB" (host RAC52), Apache-2.0
  about: >-
    Serial sessions on 20 cores with 40 threads, not parallel query. The source gives rates, so each time here is 100
    x sessions / rate: how long each session takes over a fixed amount of work.
  seen: shaped it
  parallelism: workload.users.sessions
  work_grows: true
  fits:
    - {workload.users.sessions: [1, 2, 4]}
    - {workload.users.sessions: [1, 20, 40]}
  columns: [workload.users.sessions, elapsed_s]
  runs:
    - [1, 156.2]
    - [2, 153.8]
    - [4, 166.7]
    - [6, 176.5]
    - [8, 173.9]
    - [10, 181.8]
    - [12, 181.8]
    - [14, 186.7]
    - [16, 175.8]
    - [18, 180.0]
    - [20, 180.2]
    - [22, 193.0]
    - [24, 203.4]
    - [26, 214.9]
    - [28, 220.5]
    - [30, 230.8]
    - [32, 235.3]
    - [34, 241.1]
    - [36, 246.6]
    - [38, 251.7]
    - [40, 258.1]
