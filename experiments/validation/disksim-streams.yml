extends: disksim.yml
database:
  tablespaces: {users: {striping: none}}

case:
  title: "DiskSim: sequential streams on one disk"
  credit: DiskSim 4.0, by Greg Ganger and others, run on its models of two real drives
  about: Twelve of 210 settings, drawn at random. Each time is the first half of the disk over DiskSim's rate.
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
    - elapsed_s
    - napkin
  runs:
    - [barracuda, 1, 1003M, 2, 8, 2, 221.2, 330.5]
    - [barracuda, 1, 1003M, 16, 32, 2, 138.7, 168.1]
    - [barracuda, 1, 1003M, 2, 128, 1, 127.2, 127.5]
    - [barracuda, 1, 1003M, 8, 128, 1, 126.5, 127.5]
    - [barracuda, 1, 1003M, 16, 128, 1, 126.8, 127.5]
    - [barracuda, 1, 1003M, 16, 128, 4, 117.1, 127.5]
    - [cheetah15k5, 8, 70007M, 1, 8, 1, 622.7, 629.5]
    - [cheetah15k5, 1, 70007M, 4, 8, 2, 3678, 7118]
    - [cheetah15k5, 1, 70007M, 4, 8, 4, 2136, 7118]
    - [cheetah15k5, 8, 70007M, 8, 8, 2, 2756, 7118]
    - [cheetah15k5, 1, 70007M, 4, 128, 4, 674.7, 1035]
    - [cheetah15k5, 8, 70007M, 8, 128, 2, 761.2, 1035]
