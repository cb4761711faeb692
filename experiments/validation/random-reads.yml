extends: drives.yml

case:
  title: Random reads on three drives
  credit: Greg Ganger and others, the validation traces of "The DiskSim Simulation Environment"
  about: A thousand reads, one at a time, from capacity, rpm, seek times and transfer rate alone.
  bars: [6%]
  columns: [variant, elapsed_s]
  runs:
    - [barracuda, 15.104]
    - [cheetah9LP, 9.329]
    - [dec_rz26, 21.285]
