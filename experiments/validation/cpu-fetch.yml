hardware: # not stated
  cpu: {cores: 4, clock: 2.5 GHz}
  storage: {asm: {disks: 8, disk: cheetah-15k5}}
database:
  release: "11.2" # really 11.1.0.6
  tables: {orders: {size: 896M, rows: 7197670}}
statements:
  fetch: {plan: [{scan: orders}]}

case:
  title: CPU time of fetching a table in Oracle 11g
  credit: Greg Rahn, "Automatic DB_FILE_MULTIBLOCK_READ_COUNT" (2008)
  about: A serial SELECT * of 24 columns, a hundred rows a fetch, under SQL trace.
  measure: cpu_s
  cause: >-
    The model charges each row that is returned, but nothing for each of its columns or for each fetch call. SQL trace
    was on, and its share is not known.
  columns: [database.parameters.db_block_size, database.tables.orders.size, cpu_s]
  runs:
    - [2k, 976M, 25.39]
    - [4k, 920M, 24.98]
    - [8k, 896M, 24.61]
    - [16k, 880M, 24.74]
