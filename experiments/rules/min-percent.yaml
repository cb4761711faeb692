claim: A long job may end sooner if it insists on half its servers and retries than if it runs with what is free.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
  - {title: In-depth analysis of Oracle Parallel principles and case studies}
group: pool
setup:
  workload.main.statement: compute
  workload.main.start: 1 s
  database.parameters.parallel_max_servers: $cpus
  statements.rival: {dop: $cpus*3/4, plan: [{scan: samples}, {filter: {cpu_time: 60 s}}, aggregate]}
  workload.rival: {statement: rival}
cases:
  a short job in the way: {}
  a longer job in the way: {statements.rival.plan.1.filter.cpu_time: 2000 s}
points:
  takes what is free: {}
  insists on 50%: {workload.main.parameters.parallel_min_percent: 50, workload.main.retry: {after: 10 s, times: 1000}}
tests:
  - says: Waiting for the servers is quicker
    measure: jobs.main.mean_s
    of: takes what is free
    over: insists on 50%
    at_least: 1.05
