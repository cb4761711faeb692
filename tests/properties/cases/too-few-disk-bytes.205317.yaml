hardware:
  architecture: mpp
  nodes: '3'
  cpu: {cores: '1', threads_per_core: '2', clock: 200 MHz}
  node_contention: [10%]
  memory: 1G
  storage:
    data:
      disks: '6'
      disk: {source: Seagate ST32171W. Mechanics from DiskSim's model of the drive;
          the rate is a guess from its media rate., capacity: 1 PB, transfer_rate: 6.8
          MB/s, rpm: '7200', average_seek: 9.33 ms, track_seek: 1.94 ms, full_seek: 16.68
          ms, write_cache: 8M}
      controllers: '1'
    scratch:
      disks: '3'
      disk: {source: DEC RZ26. Mechanics from DiskSim's model of the drive; rate as
          measured in 1993 for the AlphaSort paper., capacity: 1 PB, transfer_rate: 1.8
          MB/s, rpm: '5360', average_seek: 10.5 ms, track_seek: 1.01 ms, full_seek: 19.1
          ms}
      controllers: '2'
      attach: [0, 0, 1]
database:
  release: '7.1'
  parameters: {db_block_size: 16k, disk_asynch_io: false, filesystemio_options: none,
    parallel_max_servers: '0'}
  tablespaces:
    users:
      storage: data
      nodes: [2]
      striping: oracle
      redundancy: triple
      files: cooked
      extents: dictionary
      initial: 5M
      next: 64k
    other: {storage: scratch, striping: oracle, stripe_size: 8k, next: 10M}
    temp:
      storage: data
      disks: [3, 4, 1, 0, 5, 2]
      striping: oracle
      stripe_size: '512'
      temp: true
      initial: 16k
      next: 64k
      pctincrease: '50'
    redo: {storage: data, striping: os, redundancy: mirror, redo: true, initial: 5M}
    undo:
      storage: data
      nodes: [0]
      striping: asm
      width: '1'
      redundancy: triple
      undo: true
      extents: dictionary
      initial: 16k
      pctincrease: '0'
  tables:
    big: {size: 320k, rows: '328', tablespace: other}
    middle:
      size: 48k
      rows: '49'
      tablespace: other
      cache: true
      partitions: [1.0, 1.0, 10.0]
    small:
      size: '819'
      rows: '0'
      row_size: '300'
      instances: default
      partitions: [1.0, 1.0, 10.0]
  indexes:
    big_key: {table: big, tablespace: other}
    middle_key: {table: middle, key_size: '40', distinct_keys: '2'}
    small_key: {table: small, tablespace: other}
  consumer_groups: {}
statements:
  q:
    cpu_rating: '3'
    plan:
    - scan: {row_size: '8', table: big, selectivity: 30%, granules: fixed}
    - merge_join:
        build:
        - scan: {row_size: '60', table: middle, selectivity: 30%, cached: 100%}
        - merge_join:
            cpu_time: 500 ms
            row_size: '30'
            build:
            - index_range_scan: {row_size: '12', index: middle_key, selectivity: '0'}
        distribution: broadcast
    - filter: {selectivity: '0.0091552734375'}
    - insert: {table: small}
    dop: default
    instances: '2'
  r:
    plan:
    - load: {table: big, size: '1', direct: false}
    dop: '2'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    statement: q
    repeat: '2'
    after: []
    target: {p50: 1 s}
    nodes: [2]
    parameters: {sort_area_size: 64k}
max_utilization: {controller: '0'}
failures: {}
costs: {io: '100000', connect: '100000'}

