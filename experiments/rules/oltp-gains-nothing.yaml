claim: Lookups by index stay serial whatever the table's degree, and gain nothing from it.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
  - {title: In-depth analysis of Oracle Parallel principles and case studies}
group: plans
setup: {dop: null, workload.main: {statement: lookup, sessions: 4, repeat: 50}}
points:
  degree 1: {}
  degree 4: {database.tables.sales.degree: 4}
tests:
  - says: Lookups are no quicker
    of: degree 1
    over: degree 4
    at_most: 1.1
  - says: Lookups take no servers
    measure: max_servers
    of: degree 4
    at_most: 0
