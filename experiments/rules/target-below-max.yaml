claim: A servers target below the pool's maximum lets every statement have its full DOP without overloading the machine.
sources:
  - {author: Tomasz, title: A note on Auto DOP in Oracle 11g}
group: pool
then: smp-2012
setup:
  workload.main: {statement: compute, sessions: 6}
  statements.compute.queuing: true
  database.parameters.parallel_max_servers: $cpus*5
  statements.chore: {dop: 1, plan: [{scan: codes}, {filter: {cpu_time: 2 s}}, aggregate]}
  workload.bystander: {statement: chore, repeat: 5, start: 10 s}
points:
  target at the maximum: {database.parameters.parallel_servers_target: $cpus*5}
  target at 40% of it: {database.parameters.parallel_servers_target: $cpus*2}
tests:
  - says: A serial user is quicker under the lower target
    measure: jobs.bystander.mean_s
    of: target at the maximum
    over: target at 40% of it
    at_least: 1.05
  - says: No statement is downgraded
    measure: downgraded
    of: target at 40% of it
    at_most: 0
  - says: The work ends as soon
    of: target at 40% of it
    over: target at the maximum
    at_most: 1.1
