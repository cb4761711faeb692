claim: If the wanted rows all lie in one datafile, OS striping shares out the work where Oracle striping does not.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: storage
setup:
  statements.query.plan: [{scan: {table: sales, selectivity: 12%, clustered: true}}, sort, aggregate]
points:
  Oracle striping: {database.tablespaces.users.striping: oracle}
  OS striping: {database.tablespaces.users.striping: os}
tests:
  - says: Sorting the latest rows is quicker under OS striping
    of: Oracle striping
    over: OS striping
    at_least: 1.05
