extends: disksim.yml
statements:
  read: {plan: [{index_lookup: {table: data, rows: 1000}}]}
workload:
  readers: {statement: read}

case:
  title: "DiskSim: random reads against queue depth"
  credit: DiskSim 4.0, by Greg Ganger and others, run on its models of two real drives
  about: >-
    Eight of 24 settings, drawn at random, in arrival order or by an elevator. Each time is 1000 x depth / IOPS.
  simulated: true
  seen: shaped it
  napkin: a seek, half a turn and the transfer, one read at a time
  columns:
    - variant
    - hardware.storage.set.disk.queue_depth
    - database.tables.data.size
    - workload.readers.sessions
    - elapsed_s
    - napkin
  runs:
    - [barracuda, 64, 1996M, 1, 14.83, 14.38]
    - [barracuda, 1, 1996M, 16, 236.7, 230.1]
    - [barracuda, 64, 1996M, 16, 158.9, 230.1]
    - [cheetah15k5, 1, 139314M, 1, 5.877, 5.863]
    - [cheetah15k5, 64, 139314M, 1, 5.877, 5.863]
    - [cheetah15k5, 64, 139314M, 2, 11.67, 11.73]
    - [cheetah15k5, 1, 139314M, 4, 23.33, 23.45]
    - [cheetah15k5, 64, 139314M, 32, 120.3, 187.6]
