claim: Inode updates overload the first disk of a striped file system, unless I/O is direct or asynchronous.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 3}
group: storage
setup:
  database.tablespaces.users.striping: os
  statements.query.plan: [{scan: sales}, {create_table: {unrecoverable: true}}]
points:
  cooked: {database.tablespaces.users.files: cooked, database.parameters.filesystemio_options: none}
  cooked direct: {database.tablespaces.users.files: cooked, database.parameters.filesystemio_options: directio}
  cooked asynchronous: {database.tablespaces.users.files: cooked, database.parameters.filesystemio_options: asynch}
  raw: {database.tablespaces.users.files: raw}
tests:
  - says: One disk gets far more requests than the mean
    measure: disk_imbalance
    of: cooked
    at_least: 1.5
  - says: Direct I/O evens out the requests
    measure: disk_imbalance
    of: cooked direct
    at_most: 1.2
  - says: Asynchronous I/O evens out the requests
    measure: disk_imbalance
    of: cooked asynchronous
    at_most: 1.2
  - says: Raw devices are quicker
    of: cooked
    over: raw
    at_least: 1.05
