hardware:
  architecture: mpp
  nodes: '4'
  cpu: {cores: '2', clock: 200 MHz}
  memory: 32M
  interconnect: {source: Nominal rate. Latency is a guess., bandwidth: 1.25 GB/s,
    latency: 50 us}
  storage:
    data:
      disks: '6'
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: '3'
      multipath: true
    scratch:
      disks: '3'
      disk: {source: DEC RZ26. Mechanics from DiskSim's model of the drive; rate as
          measured in 1993 for the AlphaSort paper., capacity: 1 PB, transfer_rate: 1.8
          MB/s, rpm: '5360', average_seek: 10.5 ms, track_seek: 1.01 ms, full_seek: 19.1
          ms, write_cache: 8M}
      controllers: '2'
      controller: {source: 'Fast Wide SCSI, nominal rate.', bandwidth: 20 MB/s, write_cache: 32M}
      local: true
database:
  release: '7.3'
  parameters: {sort_area_size: 64k, compatible: 7.1.3, processes: '1', db_block_size: '512',
    parallel_max_servers: '64'}
  tablespaces:
    users:
      storage: data
      disks: [5]
      striping: asm
    other: {storage: scratch, striping: oracle, stripe_size: 8k, extents: dictionary,
      pctincrease: '50'}
    temp: {storage: data, striping: oracle, width: '6', size: 200000k, temp: true,
      pctincrease: '0'}
    undo: {storage: scratch, striping: asm, undo: true}
  tables:
    big: {size: 7812.5M, rows: 163.84M, tablespace: other, instances: '2'}
    middle: {size: '1228800000', rows: '6144000', row_size: '300', partitions: '4'}
    small: {size: 20000k, rows: '102400'}
  indexes:
    big_key: {table: big, key_size: '4', tablespace: other}
    middle_key: {table: middle}
    small_key: {table: small, key_size: '4', clustering: 50%, distinct_keys: '2'}
  consumer_groups: {}
statements:
  q:
    plan:
    - load: {cpu_time: 500 ms, table: big, size: 200000k}
    dop: default
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    statement: q
    sessions: '2'
    think_time: 5 s
    duration: 5 s
    after: []
    target: {p95: 1 s}
  load:
    background: {iops: '100', throughput: 100 kB/s, tablespace: other}
max_utilization: {}
failures: {}
costs: {load_row: '69000', call: '0', cpu_cache: 1G, hash_row: '50'}

