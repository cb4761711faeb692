claim: If only a few servers produce rows, sharing the rows out again speeds up the steps that follow.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: plans
then: smp-2012
setup:
  statements.query.plan:
    - scan: {table: sales, selectivity: 1%, clustered: true}
    - redistribute: round_robin
    - filter: {cpu_time: 1000 s}
    - aggregate
points:
  left where they are: {statements.query.plan.1: null}
  redistributed: {}
tests:
  - says: Redistributing is quicker
    of: left where they are
    over: redistributed
    at_least: 1.05
