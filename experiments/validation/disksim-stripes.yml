extends: disksim.yml

case:
  title: "DiskSim: two or more streams on a stripe set"
  credit: DiskSim 4.0, by Greg Ganger and others, run on its models of two real drives
  about: >-
    Sixteen of 336 settings, drawn at random. Each time is the first half of each disk over DiskSim's rate. One stream
    is left out, since DiskSim's figure for it is only a floor.
  simulated: true
  seen: shaped it
  napkin: each disk's rate, with a seek and half a turn for each request if streams share it
  columns:
    - variant
    - hardware.storage.set.disk.queue_depth
    - database.tables.data.size
    - dop
    - database.parameters.db_file_multiblock_read_count
    - costs.read_depth
    - hardware.storage.set.disks
    - database.tablespaces.users.stripe_size
    - hardware.storage.set.disk.interface_rate
    - elapsed_s
    - napkin
  runs:
    - [barracuda, 64, 4013M, 8, 128, 2, 4, 16k, 10 GB/s, 134.8, 980.3]
    - [barracuda, 1, 4013M, 8, 8, 1, 4, 256k, 10 GB/s, 324.3, 330.6]
    - [barracuda, 64, 4013M, 16, 8, 2, 4, 1024k, 10 GB/s, 210.8, 330.6]
    - [barracuda, 1, 8027M, 4, 8, 1, 8, 64k, 10 GB/s, 699.4, 661.2]
    - [barracuda, 1, 8027M, 8, 8, 1, 8, 256k, 10 GB/s, 334.8, 330.6]
    - [barracuda, 1, 8027M, 8, 128, 1, 8, 256k, 10 GB/s, 161.3, 168.1]
    - [barracuda, 64, 8027M, 16, 8, 2, 8, 1024k, 10 GB/s, 238.8, 330.6]
    - [cheetah15k5, 1, 280028M, 4, 128, 1, 4, 16k, 10 GB/s, 2080, 26582]
    - [cheetah15k5, 8, 280028M, 4, 8, 2, 4, 64k, 10 GB/s, 5172, 7118]
    - [cheetah15k5, 1, 280028M, 4, 128, 1, 4, 64k, 10 GB/s, 2080, 7118]
    - [cheetah15k5, 8, 280028M, 16, 128, 2, 4, 64k, 10 GB/s, 1217, 7118]
    - [cheetah15k5, 8, 280028M, 4, 128, 1, 4, 1024k, 10 GB/s, 1050, 1035]
    - [cheetah15k5, 8, 280028M, 8, 128, 2, 4, 1024k, 10 GB/s, 832.3, 1035]
    - [cheetah15k5, 1, 560057M, 8, 8, 1, 8, 16k, 10 GB/s, 24914, 26582]
    - [cheetah15k5, 1, 560057M, 16, 8, 1, 8, 16k, 10 GB/s, 22628, 26582]
    - [cheetah15k5, 8, 560057M, 16, 128, 1, 8, 64k, 10 GB/s, 2342, 7118]
