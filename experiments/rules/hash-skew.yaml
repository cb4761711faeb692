claim: >-
  Popular, NULL or few join keys leave most of the work to one server. Broadcasting the other side cures that, at a
  price.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: plans
then: smp-2012
setup:
  statements.query.plan:
    - scan: {table: sales, row_size: 40}
    - hash_join: {build: [{scan: {table: customers, row_size: 16}}]}
    - filter: {cpu_time: 1000 s}
    - aggregate
cases:
  one key in 80% of the rows: {statements.query.plan.1.hash_join.skew.hot_key_share: 80%}
  two keys: {statements.query.plan.1.hash_join.skew.distinct_keys: 2}
points:
  even keys: {statements.query.plan.1.hash_join.skew: null}
  skewed: {}
  broadcast: {statements.query.plan.1.hash_join.distribution: broadcast}
tests:
  - says: Skew is much slower
    of: skewed
    over: even keys
    at_least: 1.5
  - says: Broadcast cures it
    of: skewed
    over: broadcast
    at_least: 1.5
  - says: Broadcast takes more memory
    measure: peak_memory_bytes
    of: broadcast
    over: even keys
    at_least: 1.05
