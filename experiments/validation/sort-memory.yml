hardware:
  cpu: {cores: 1}
  storage: {pc: {disk: {rpm: 7200, transfer_rate: 40 MB/s}}} # a guess, which the memory does not depend on
database:
  parameters: {db_block_size: 8k, workarea_size_policy: manual, sort_area_size: 30M}
  tables: {t1: {size: 22024k, rows: 1048576}}
statements:
  order_by: {plan: [{scan: {table: t1, row_size: 7}}, sort]}

case:
  title: Memory of a sort in Oracle 8i, 9i and 10g
  credit: Jonathan Lewis, scripts for "Cost-Based Oracle Fundamentals", chapter 13
  about: The most UGA that a serial sort of one short column took, in memory.
  seen: shaped it
  measure: peak_memory_bytes
  napkin: the rows times their size
  columns: [database.release, peak_memory_bytes, napkin]
  runs:
    - [8.1.7, 24185708, 7340032]
    - [9.2.0.6, 26905704, 7340032]
    - [10.1.0.4, 24429780, 7340032]
