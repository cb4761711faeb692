claim: >-
  A poor sample of the keys overloads one sorting server. A sample of 5% of the rows is good, as is the 20% advised
  before 7.1.6, and all the rows are best.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 16}
group: plans
setup: {workload.main.statement: sort}
points:
  two keys a server: {statements.sort.plan.1: {sort: {sample_rows: $cpus*2}}}
  5% of the rows: {statements.sort.plan.1: {sort: {sample_rows: $memory/160/20}}}
  20% of the rows: {statements.sort.plan.1: {sort: {sample_rows: $memory/160/5}}}
  all the rows: {}
tests:
  - says: A poor sample is slower
    of: two keys a server
    over: 5% of the rows
    at_least: 1.05
  - says: 5% is about as good as more
    of: 5% of the rows
    over: [20% of the rows, all the rows]
    at_most: 1.1
  - says: No sample beats all the rows
    of: all the rows
    over: [5% of the rows, 20% of the rows]
    at_most: 1.1
