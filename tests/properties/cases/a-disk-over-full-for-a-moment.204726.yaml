hardware:
  architecture: cluster
  nodes: '1'
  cpu: {cores: '2', clock: 200 MHz, time_slice: 100 us}
  memory: 1M
  storage:
    data:
      disks: '4'
      disk: {source: Seagate ST32171W. Mechanics from DiskSim's model of the drive;
          the rate is a guess from its media rate., capacity: 1 PB, transfer_rate: 6.8
          MB/s, rpm: '7200', average_seek: 9.33 ms, track_seek: 1.94 ms, full_seek: 16.68
          ms, write_cache: 8M}
      controllers: '2'
      multipath: true
    scratch:
      disks: '1'
      disk: {source: Seagate ST32171W. Mechanics from DiskSim's model of the drive;
          the rate is a guess from its media rate., capacity: 1 PB, transfer_rate: 6.8
          MB/s, rpm: '7200', average_seek: 9.33 ms, track_seek: 1.94 ms, full_seek: 16.68
          ms}
      controllers: '1'
      multipath: true
database:
  release: '7.3'
  parameters: {sort_area_size: 64k, sort_write_buffer_size: 64k, sort_read_fac: '8',
    always_anti_join: nested_loops, compatible: 7.1.3, db_block_size: 4k, filesystemio_options: directio,
    parallel_max_servers: '64', parallel_min_servers: '4', parallel_server_idle_time: '0',
    optimizer_mode: all_rows}
  tablespaces:
    users: {storage: data, striping: none, initial: 5M}
    other: {storage: scratch, striping: none, initial: 5M}
    temp:
      storage: data
      nodes: [0]
      striping: os
      redundancy: triple
      temp: true
      next: 10M
    redo:
      storage: data
      disks: [1, 3, 2]
      striping: none
      redo: true
    undo:
      storage: scratch
      nodes: [0]
      striping: asm
      undo: true
      next: 10M
      pctincrease: '50'
  tables:
    big: {size: '1', rows: '0', tablespace: other, cache: true}
    middle: {size: 48k, rows: '246'}
    small:
      size: '819'
      partitions: [1.0, 1.0, 10.0]
  indexes:
    big_key: {table: big, tablespace: other}
    middle_key: {table: middle, distinct_keys: '1000'}
    small_key: {table: small, clustering: 50%, local: true}
  consumer_groups: {}
statements:
  q:
    plan:
    - scan: {table: middle, selectivity: 30%}
    work_area_nodes: '2'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    mix: {q: '1'}
    sessions: '2'
    think_time: 5 s
    duration: 5 s
    target: {p95: 1 s}
    nodes: [0]
    parameters: {db_file_multiblock_read_count: '16', sort_area_retained_size: '0',
      sort_direct_writes: true, sort_write_buffers: '1', parallel_min_percent: '50'}
    retry: {after: 1 s, times: '2'}
max_utilization: {}
failures:
  failed_disks: [data.disk3]
  lost_controllers: [data.controller0]
costs: {filter: '1700', io: '100000'}

