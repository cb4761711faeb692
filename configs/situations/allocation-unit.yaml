# A 14.8 GB scan is slower with a 1 MB allocation unit than with 4 MB.
# A scan leaves a disk at the end of each unit, so small units mean more, smaller pieces, each with its own seek.
# This holds while the disks are full. With fewer scanners than disks, a large unit leaves disks idle and can lose.
description: A small ASM allocation unit slows a scan of spinning disks

hardware:
  cpu: {cores: 16, clock: 2.6 GHz}
  memory: 96G
  storage:
    cells:
      disks: 36
      disk: {capacity: 600 GB, rpm: 15000, average_seek: 3.5 ms, transfer_rate: 180 MB/s}

database:
  release: "19"
  parameters: {parallel_min_servers: 128, parallel_max_servers: 128}
  tablespaces:
    users: {striping: asm, stripe_size: 1M}
  tables:
    sales: {size: 14.8G, rows: 60M}

costs:
  read_depth: 4                    # a guess: with the default of 2 reads in flight, the gain is smaller

statements:
  total: {dop: 128, plan: [{scan: sales}, aggregate]}

variants:
  4m-units: {database.tablespaces.users.stripe_size: 4M}
