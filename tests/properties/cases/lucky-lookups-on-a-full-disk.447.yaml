hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '16', clock: 2.5 GHz}
  memory: 16G
  storage:
    data:
      disks: '1'
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: '3'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      offload: {cores: '16', clock: 2.5 GHz, memory_bus_load: '0', turbo: 100%}
    scratch:
      disks: '6'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '2'
      multipath: true
  swap: scratch
database:
  release: '11.2'
  parameters: {db_file_multiblock_read_count: '4', workarea_size_policy: manual, sort_area_retained_size: 32k,
    _smm_px_max_size: '2048', parallel_min_time_threshold: '1', pga_aggregate_target: 1G,
    filesystemio_options: setall, parallel_max_servers: '64', parallel_min_servers: '4',
    parallel_threads_per_cpu: '1', optimizer_mode: all_rows}
  tablespaces:
    users:
      storage: data
      disks: [0]
      striping: os
      files: cooked
    other: {storage: scratch, striping: oracle, width: '6', redundancy: triple}
    temp: {storage: scratch, striping: none, temp: true, pctincrease: '0'}
    redo: {storage: data, striping: asm, size: 256k, redo: true, extents: dictionary,
      next: 10M}
    undo:
      storage: data
      disks: [0]
      striping: asm
      undo: true
      pctincrease: '50'
  tables:
    big: {size: 10M, rows: '52429', cache: true}
    middle: {size: 1.5M, rows: '7864', degree: '5', compression: '3'}
    small: {size: '26214', rows: '26', row_size: '300', tablespace: other, degree: default,
      cache: true}
  indexes:
    big_key: {table: big, key_size: '4', clustering: 100%, distinct_keys: '1'}
    middle_key: {table: middle, key_size: '40', distinct_keys: '1000'}
    small_key: {table: small, key_size: '4', clustering: 50%, local: true}
  consumer_groups:
    batch: {}
    online: {shares: '3'}
statements:
  q:
    plan:
    - index_range_scan: {index: middle_key, selectivity: '0.000286102294921875', covering: true}
    - sort: {}
    - serial: {selectivity: 10%}
    dop: auto
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    mix: {q: '1'}
    repeat: '2'
    deadline: 0 s
    parameters: {workarea_size_policy: auto, sort_area_size: 64k, hash_area_size: 8M,
      parallel_degree_policy: manual}
    force_parallel: default
    consumer_group: online
  oltp: {statement: lookup, sessions: '2', repeat: '10'}
max_utilization: {}
failures: {}
costs: {call: '0'}

