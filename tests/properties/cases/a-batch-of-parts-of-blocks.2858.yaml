hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '4', threads_per_core: '4', clock: 2.5 GHz, turbo: 20%}
  memory: 300M
  adapter: {bandwidth: 20 MB/s, iops: '500'}
  storage:
    data:
      disks: '3'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '1'
      controller:
        io_size: 16k
        burst: {rate: 200 MB/s, duration: 50 ms}
        bandwidth: 20 MB/s
        iops: '500'
      attach: [0, 0, 0]
    scratch:
      disks: '6'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '2'
      attach: blocks
      multipath: true
      local: true
      offload: {cores: '2', clock: 2.5 GHz, turbo: 100%}
  swap: scratch
database:
  release: '12.2'
  parameters: {db_file_multiblock_read_count: '16', workarea_size_policy: manual,
    _smm_px_max_size: '1', db_block_lru_latches: '8', disk_asynch_io: false, parallel_max_servers: '64',
    optimizer_mode: all_rows}
  tablespaces:
    users:
      storage: data
      nodes: [0]
      striping: none
      redundancy: mirror
      files: cooked
    other: {storage: scratch, striping: none, redundancy: mirror, files: cooked, pctincrease: '0'}
    temp: {storage: data, striping: both, redundancy: triple, temp: true, next: 10M}
    redo: {storage: scratch, striping: os, redundancy: mirror, redo: true, extents: local,
      next: 64k}
    undo: {storage: scratch, striping: asm, width: '6', undo: true}
  tables:
    big: {size: 640k, partitions: '4'}
    middle: {size: 96k, rows: '1966', row_size: '300', tablespace: other}
    small: {size: '1638', rows: '2', degree: '2', partitions: '4'}
  indexes:
    big_key: {table: big, clustering: 100%, distinct_keys: '1'}
    middle_key: {table: middle, key_size: '4', local: true}
    small_key: {table: small, clustering: 50%}
  consumer_groups:
    batch: {}
    online: {shares: '3'}
  io_calibration: {max_pmbps: 100 kB/s}
statements:
  q:
    plan:
    - load: {unrecoverable: true, table: middle, size: '1', direct: false}
    dop: '30'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    mix: {q: '1'}
    arrivals: 10/s
    repeat: '3'
    after: []
    deadline: 0 s
    retry: {after: 1 s, times: '2'}
    hold_cursor: 1 s
max_utilization: {}
failures: {}
costs: {aggregate: '0', send_row: '500', message: '40000'}

