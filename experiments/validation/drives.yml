# Four drives, each filled by one table. The block size is the nearest to the mean request in its trace.
hardware:
  storage: {one: {disk: {rpm: 7200, transfer_rate: 10 MB/s}}}
database:
  parameters: {db_cache_size: 1M}
  tables: {all: {size: 1G}}
statements:
  reads: {plan: [{index_lookup: {table: all, rows: 1000}}]}
variants:
  barracuda:
    hardware.storage.one.disk:
      {capacity: 2.1 GB, rpm: 7200, track_seek: 1.943 ms, average_seek: 9.33 ms, full_seek: 16.679 ms, transfer_rate: 10.22 MB/s}
    database: {parameters: {db_block_size: 4k}, tables: {all: {size: 1962M}}}
  cheetah9LP:
    hardware.storage.one.disk:
      {capacity: 9.11 GB, rpm: 10045, track_seek: 0.831 ms, average_seek: 5.47 ms, full_seek: 10.627 ms, transfer_rate: 18.42 MB/s}
    database: {parameters: {db_block_size: 4k}, tables: {all: {size: 8514M}}}
  hp_c3323a:
    hardware.storage.one.disk:
      {capacity: 1.05 GB, rpm: 5396, track_seek: 1.178 ms, average_seek: 9.53 ms, full_seek: 18.116 ms, transfer_rate: 4.65 MB/s}
    database: {parameters: {db_block_size: 8k}, tables: {all: {size: 981M}}}
  dec_rz26:
    hardware.storage.one.disk:
      {capacity: 1.05 GB, rpm: 5360, track_seek: 1.014 ms, average_seek: 10.5 ms, full_seek: 19.099 ms, transfer_rate: 2.65 MB/s}
    database: {parameters: {db_block_size: 8k}, tables: {all: {size: 981M}}}
