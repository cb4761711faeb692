claim: >-
  A parallel build needs an extent free for every server, however small the result. PCTINCREASE adds to the need, and
  a parallel load leaves a table's first extent empty.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: "11, 17, 18"}
group: storage
note: The reason for PCTINCREASE 0 is inferred; the article gives none.
setup:
  dop: 10
  database.tables.sales.size: 250M
  database.tablespaces.copies: {storage: $scratch, next: 100M, size: 900M}
  statements.query.plan: [{scan: sales}, {create_table: copies}]
points:
  900M free: {}
  1G free: {database.tablespaces.copies.size: 1G}
  even extents: {database.tablespaces.copies: {next: 1M, size: 300M}}
  growing extents: {database.tablespaces.copies: {next: 1M, size: 300M, pctincrease: 50}}
  load after a large first extent:
    database.tables.new: {size: 800M, rows: 0, row_size: 160, tablespace: copies}
    dop: 2
    statements.query.plan: &load [{load: {table: new, size: 400M}}]
  load after a small first extent:
    database.tables.new: {size: 8k, rows: 0, row_size: 160, tablespace: copies}
    dop: 2
    statements.query.plan: *load
tests:
  - says: Ten servers cannot put 250M in 900M of 100M extents
    measure: status
    of: 900M free
    equals: ORA-01652
  - says: Ten servers can put 250M in 1G of 100M extents
    measure: status
    of: 1G free
    equals: done
  - says: Even 1M extents fit in 300M
    measure: status
    of: even extents
    equals: done
  - says: With PCTINCREASE 50, 1M extents do not fit
    measure: status
    of: growing extents
    equals: ORA-01652
  - says: A load cannot use an empty first extent
    measure: status
    of: load after a large first extent
    equals: ORA-01653
  - says: A load fits if the first extent is small
    measure: status
    of: load after a small first extent
    equals: done
