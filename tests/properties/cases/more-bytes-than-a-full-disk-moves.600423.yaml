hardware:
  architecture: smp
  nodes: 1
  cpu: {cores: 2, clock: 2.5 GHz, turbo: 100%}
  memory: 64G
  storage:
    data:
      disks: 3
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook; the rate is a guess from its 125 MB/s maximum.',
        capacity: 1 PB, transfer_rate: 100 MB/s, rpm: 15000, average_seek: 4 ms, queue_depth: 64}
      controllers: 2
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s, write_cache: 32M}
    scratch:
      disks: 3
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: 1
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s, write_cache: 32M}
      multipath: true
  os_read_ahead: 4M
  swap: scratch
database:
  release: 12.2
  parameters: {workarea_size_policy: manual, sort_area_retained_size: 0, _smm_max_size: 512, pga_aggregate_target: 1G, parallel_servers_target: 0}
  tablespaces:
    users:
      storage: data
      disks: [0]
      striping: none
      next: 64k
      pctincrease: 50
    other: {storage: scratch, striping: both, redundancy: triple}
    temp: {storage: data, striping: os, stripe_size: 512, redundancy: mirror, temp: true, extents: dictionary, pctincrease: 0}
    redo:
      storage: data
      nodes: [0]
      striping: oracle
      width: 3
      files: cooked
      size: 25000M
      redo: true
      next: 64k
    undo:
      storage: scratch
      nodes: [0]
      striping: oracle
      stripe_size: 4M
      redundancy: triple
      undo: true
  tables:
    big:
      size: 1048576000000
      rows: 1048576000
      partitions: [1.0, 1.0, 10.0]
    middle: {size: 150000M, rows: 157286400, partitions: 4}
    small: {size: 2500M, rows: 13107200, row_size: 10, tablespace: other}
  indexes:
    big_key: {table: big, key_size: 40, tablespace: other, clustering: 100%}
    middle_key: {table: middle, kind: bitmap, distinct_keys: 1}
    small_key: {table: small, clustering: 100%, local: true}
  consumer_groups:
    batch: {queue_timeout: 100 ms, bypass_queue: true}
    online: {shares: 3}
statements:
  q:
    plan:
    - load: {table: big, size: 25000M, direct: false, input: users}
    dop: 8
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: 1}
workload:
  job0:
    mix: {q: 1}
    arrivals: 10/s
    repeat: 3
    after: []
    parameters: {db_file_multiblock_read_count: 4096, sort_area_retained_size: 0, hash_area_size: 8M, _smm_px_max_size: 2048,
      parallel_degree_policy: auto, parallel_min_percent: 100}
    temp_tablespace: other
    hold_cursor: 1 s
  job1:
    statement: q
    arrivals: 1/min
    window: 00:01-00:03
    target: {}
    parameters: {sort_area_retained_size: 32k, hash_area_size: 100k, _smm_px_max_size: 1, always_anti_join: hash, parallel_force_local: true}
    retry: {after: 1 s, times: 2}
    hold_cursor: 1 s
  oltp: {statement: lookup, arrivals: 2/s}
max_utilization: {cpu: 70%, disk: 0}
failures: {}
costs: {block_byte: 3.2, compress: 0}
