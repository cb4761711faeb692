extends: drives.yml

case:
  title: Random reads on four drives, one at a time
  credit: Greg Ganger and others, the validation traces of "The DiskSim Simulation Environment"
  about: >-
    A thousand reads, from capacity, rpm, seek times and transfer rate alone. The HP spends 2.5 ms on each command,
    which no data sheet shows.
  napkin: a seek, half a turn and the transfer
  columns: [variant, elapsed_s, napkin]
  runs:
    - [barracuda, 15.104, 13.90]
    - [cheetah9LP, 9.329, 8.68]
    - [dec_rz26, 21.285, 19.19]
    - [hp_c3323a, 22.388, 16.85]
