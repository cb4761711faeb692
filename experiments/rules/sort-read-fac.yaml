claim: SORT_READ_FAC is best at a quarter, a half or all of the multiblock read count.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: memory
gone: SORT_READ_FAC
setup:
  workload.main.statement: sort
  database.parameters.db_block_size: 4k
  database.parameters.db_file_multiblock_read_count: 16
points:
  1 block: {database.parameters.sort_read_fac: 1}
  4 blocks: {database.parameters.sort_read_fac: 4}
  8 blocks: {database.parameters.sort_read_fac: 8}
  16 blocks: {database.parameters.sort_read_fac: 16}
  32 blocks: {database.parameters.sort_read_fac: 32}
tests:
  - says: Less than a quarter is slower
    of: 1 block
    over: [4 blocks, 8 blocks, 16 blocks]
    at_least: 1.05
  - says: More than all of it gains nothing
    of: [4 blocks, 8 blocks, 16 blocks]
    over: 32 blocks
    at_most: 1.1
