claim: Parallel query pays best on a machine whose CPUs are less than 30% busy.
sources:
  - {title: An overview of the Parallel Query Option}
group: degree
setup: {workload.main.statement: compute}
points:
  20% busy: {workload.others: {background: {cpu: 20%}}}
  70% busy: {workload.others: {background: {cpu: 70%}}}
tests:
  - says: The speed-up is greater on the quiet machine
    measure: speedup
    of: 20% busy
    over: 70% busy
    at_least: 1.05
