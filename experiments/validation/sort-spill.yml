hardware:
  storage: {pc: {disk: {rpm: 7200, transfer_rate: 40 MB/s}}} # a guess, which the volume does not depend on
database:
  release: "9.2"
  parameters: {db_block_size: 8k, workarea_size_policy: manual, sort_area_size: 1M}
  tables: {t1: {size: 22024k, rows: 1048576}}
statements:
  order_by: {plan: [{scan: {table: t1, row_size: 7}}, sort]}

case:
  title: Temp written by an Oracle 9 sort
  credit: Jonathan Lewis, scripts for "Cost-Based Oracle Fundamentals", chapter 13
  about: >-
    A serial one-pass sort of one short column wrote 1,565 blocks, taken to be of 8 KiB. The size of pqsim's merge reads
    comes from this run, so the case tests the bytes written in a pass, and not the number of passes.
  seen: shaped it
  napkin: the rows times their size
  measure: temp_written_bytes
  columns: [statement, temp_written_bytes, napkin]
  runs:
    - [order_by, 12820480, 7340032]
