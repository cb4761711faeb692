hardware:
  architecture: mpp
  nodes: '4'
  cpu: {cores: '16', clock: 2.5 GHz}
  memory: 300M
  storage:
    data:
      disks: '1'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '1'
      attach: blocks
      offload: {cores: '1', clock: 2.5 GHz, turbo: 100%}
    scratch:
      disks: '3'
      disk: {source: 'Samsung PM9A3 U.2 NVMe SSD, launch figures as reported by heise.de.
          Latency and capacity are guesses.', capacity: 1 PB, transfer_rate: 6.5 GB/s,
        write_rate: 3.5 GB/s, latency: 80 us, iops: '900000', write_iops: '200000'}
      controllers: '1'
database:
  release: '11.2'
  parameters: {workarea_size_policy: auto, sort_area_retained_size: 32k, _smm_max_size: '512',
    always_anti_join: nested_loops, parallel_degree_policy: manual, parallel_force_local: true,
    db_block_size: 4k, disk_asynch_io: false, parallel_max_servers: '64'}
  tablespaces:
    users: {storage: data, striping: oracle}
    other:
      storage: scratch
      nodes: [3]
      striping: none
      redundancy: mirror
      extents: dictionary
    redo:
      storage: scratch
      nodes: [0]
      striping: oracle
      redundancy: mirror
      redo: true
    undo: {storage: data, striping: os, undo: true, extents: dictionary, next: 10M}
  tables:
    big: {size: 10M, rows: '10486', degree: '5'}
    middle: {size: 1.5M, rows: '31457', row_size: '300', tablespace: other}
    small: {size: '1', rows: '0', partitions: '4'}
  indexes:
    big_key: {table: big}
    middle_key: {table: middle, kind: bitmap, local: true}
    small_key: {table: small, distinct_keys: '1000'}
  consumer_groups:
    batch: {timeout_action: run}
    online: {shares: '3'}
statements:
  q:
    plan:
    - index_range_scan: {index: middle_key, selectivity: '0', parallel: true}
    - sort: {}
    - filter: {selectivity: '0.000286102294921875'}
    - update: {cpu_time: 0 s, unrecoverable: true, table: small}
    dop: '1'
  r:
    plan:
    - scan: {table: small, partitions: '2', granules: partition}
    dop: '8'
    imported: true
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    statement: q
    arrivals: 10/s
    repeat: '3'
    force_parallel: '3'
    temp_tablespace: other
    retry: {after: 1 s, times: '2'}
  job1:
    mix: {q: '1', r: '1'}
    sessions: '1'
    after: [job0]
    deadline: 0 s
    force_parallel: default
    temp_tablespace: other
    retry: {after: 1 s, times: '2'}
max_utilization: {}
failures: {}
costs: {remote_message: '0', enlist_server: 10M, extent: 1 s}

