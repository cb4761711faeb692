claim: On a table that is not striped, more servers only make the wait for its disk worse.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: storage
points:
  unstriped serial: {database.tablespaces.users.striping: none, dop: 1}
  unstriped parallel: {database.tablespaces.users.striping: none}
  striped parallel: {}
tests:
  - says: Unstriped, parallel is slower than serial
    of: unstriped parallel
    over: unstriped serial
    at_least: 1.05
  - says: Striping cures it
    of: unstriped parallel
    over: striped parallel
    at_least: 1.5
