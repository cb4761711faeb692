claim: Servers that are started beforehand, or kept longer when idle, save a small query the time to start them.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: pool
gone: PARALLEL_SERVER_IDLE_TIME
setup:
  statements.query.plan.0.scan.table: codes
  workload.main: {repeat: 20, think_time: 10 min}
  database.parameters.parallel_min_servers: 0
  database.parameters.parallel_server_idle_time: 1
points:
  started on demand: {}
  started beforehand: {database.parameters.parallel_min_servers: $cpus}
  kept for two hours: {database.parameters.parallel_server_idle_time: 120}
tests:
  - says: Starting them beforehand is quicker
    measure: jobs.main.mean_s
    of: started on demand
    over: started beforehand
    at_least: 1.05
  - says: A longer idle time starts far fewer
    measure: servers_started
    of: started on demand
    over: kept for two hours
    at_least: 1.5
