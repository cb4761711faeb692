# Random reads of 4 KiB, as fio makes them. A session stands for one read in flight. The cases that extend it add drives.
hardware:
  cpu: {cores: 4, clock: 3 GHz}
database:
  parameters: {db_block_size: 4k, db_cache_size: 1M}
statements:
  reads: {plan: [{index_lookup: {table: device, rows: 1000}}]}
workload:
  fio: {statement: reads}
