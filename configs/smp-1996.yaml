# An illustration of its period, not a particular product. `pqsim init --list` has the parts.
description: A mid-1990s SMP under Oracle 7.3 sorts a large table

hardware:
  cpu: {cores: 8, clock: 167 MHz}
  memory: 1G
  storage:
    data:
      disks: 12
      disk: barracuda-4lp
      controllers: 4               # three disks just fill a 20 MB/s bus
      controller: fast-wide-scsi
    scratch:                       # spills stay off the disks that are being scanned
      disks: 6
      disk: barracuda-4lp
      controllers: 2
      controller: fast-wide-scsi

database:
  release: "7.3"
  parameters:
    db_block_size: 8k
    db_file_multiblock_read_count: 8     # 64k, the largest read of most systems then
    sort_area_size: 4M                   # for each server
    hash_area_size: 8M
    sort_direct_writes: true
    parallel_max_servers: 64             # a sort takes two servers for each degree
  tablespaces:
    users: {storage: data, striping: os, stripe_size: 64k}
    temp: {storage: scratch, striping: oracle, temp: true}
  tables:
    calls: {size: 1600M, rows: 10M}
    accounts: {size: 120M, rows: 600k}
    tariffs: {size: 1M, rows: 5000}

statements:
  itemised_bills:
    dop: 8
    plan:
      - scan: {table: calls, selectivity: 25%, row_size: 60}
      - sort
