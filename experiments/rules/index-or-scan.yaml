claim: >-
  A parallel scan beats an index from about 5% of the rows, where a serial one needed 15%. A covering index holds out
  to 30 or 40%, and can save a sort.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: plans
note: Each break-even point may be out by a factor of two.
setup:
  database.indexes.by_name: {table: sales, key_size: 30}
  statements.range: {plan: [{index_range_scan: by_name}, aggregate]}
  workload.main.statement: range
cases:
  rows scattered: {}
  rows in key order: {database.indexes.by_name.clustering: 100%}
points:
  serial scan: {workload.main.statement: query, dop: 1}
  parallel scan: {workload.main.statement: query}
  index 2.5%: {statements.range.plan.0.index_range_scan.selectivity: 2.5%}
  index 7.5%: {statements.range.plan.0.index_range_scan.selectivity: 7.5%}
  index 10%: {statements.range.plan.0.index_range_scan.selectivity: 10%}
  index 30%: {statements.range.plan.0.index_range_scan.selectivity: 30%}
  covering 15%: {statements.range.plan.0.index_range_scan: {selectivity: 15%, covering: true}}
  covering 80%: {statements.range.plan.0.index_range_scan: {selectivity: 80%, covering: true}}
  scan and sort 15%: {workload.main.statement: sort, statements.sort.plan.0.scan: {selectivity: 15%, row_size: 30}}
tests:
  - says: The index beats a serial scan at 7.5%
    of: index 7.5%
    over: serial scan
    at_most: 1
  - says: The index loses to a serial scan at 30%
    of: index 30%
    over: serial scan
    at_least: 1
  - says: The index beats a parallel scan at 2.5%
    of: index 2.5%
    over: parallel scan
    at_most: 1
  - says: The index loses to a parallel scan at 10%
    of: index 10%
    over: parallel scan
    at_least: 1
  - says: A covering index beats a parallel scan at 15%
    of: covering 15%
    over: parallel scan
    at_most: 1
  - says: A covering index loses to a parallel scan at 80%
    of: covering 80%
    over: parallel scan
    at_least: 1
  - says: A covering index beats scanning and sorting
    of: scan and sort 15%
    over: covering 15%
    at_least: 1.05
