# Two drives as DiskSim models them, and a scan that takes no CPU time, with a fixed range for each stream.
hardware:
  cpu: {cores: 64, clock: 5 GHz}
  storage: {set: {disk: {rpm: 7200, transfer_rate: 10 MB/s}}}
database:
  parameters: {db_cache_size: 4M, parallel_min_servers: 32, parallel_max_servers: 64}
  tables: {data: {size: 1G, row_size: 8000}}
statements:
  read: {cpu_factor: 0.001, plan: [{scan: {table: data, granules: fixed}}, aggregate]}
calibration: {measured: [hardware.storage.set.disk.transfer_rate]}
variants:
  barracuda:
    hardware.storage.set.disk:
      capacity: 2.1043 GB
      rpm: 7200
      track_seek: 1.943 ms
      average_seek: 9.326 ms
      full_seek: 16.679 ms
      transfer_rate: 9.23 MB/s
      cache_segments: 3
      read_ahead: 140.5k
      interface_rate: 40 MB/s
  cheetah15k5:
    hardware.storage.set.disk:
      capacity: 146.8157 GB
      rpm: 15020
      track_seek: 0.552 ms
      average_seek: 3.795 ms
      full_seek: 6.914 ms
      transfer_rate: 116.61 MB/s
      cache_segments: 32
      read_ahead: 600k
      interface_rate: 400 MB/s
