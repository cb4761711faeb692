claim: Blocks of 2K are too small, and 8K or 16K are best for long scans.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: storage
cases:
  reads of 8 blocks: {database.parameters.db_file_multiblock_read_count: 8}
  the largest reads: {database.parameters.db_file_multiblock_read_count: null}
points:
  2k: {database.parameters.db_block_size: 2k}
  4k: {database.parameters.db_block_size: 4k}
  8k: {database.parameters.db_block_size: 8k}
  16k: {database.parameters.db_block_size: 16k}
tests:
  - says: 2K is slower
    of: 2k
    over: [8k, 16k]
    at_least: 1.05
  - says: 8K or 16K is as quick as any
    of: [8k, 16k]
    over: [2k, 4k]
    at_most: 1.1
