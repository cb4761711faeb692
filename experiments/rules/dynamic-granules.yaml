claim: Dealing out work as servers come free beats giving each a fixed range of rows.
sources:
  - {title: An overview of the Parallel Query Option}
group: degree
setup:
  statements.query.plan: [{scan: {table: customers, selectivity: 25%}}, {filter: {cpu_time: 400 s}}, aggregate]
cases:
  the wanted rows together: {statements.query.plan.0.scan.clustered: true}
  the wanted rows spread evenly: {}
points:
  fixed ranges: {statements.query.plan.0.scan.granules: fixed}
  dynamic: {}
tests:
  - says: Dynamic granules are quicker
    of: fixed ranges
    over: dynamic
    at_least: 1.05
