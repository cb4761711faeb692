claim: With a table split by year, a query reads only the years that it needs.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: plans
setup: {database.tables.sales.partitions: 3}
points:
  all three years: {statements.query.plan.0.scan.selectivity: 67%}
  two years: {statements.query.plan.0.scan.partitions: 2}
tests:
  - says: Two years of three take about two thirds of the time
    of: two years
    over: all three years
    at_most: 0.73
