extends: drives.yml

case:
  title: Random reads on a drive with a slow controller
  credit: Greg Ganger and others, the validation traces of "The DiskSim Simulation Environment"
  about: The same for the HP C3323A.
  cause: The drive spends 2.5 ms on each command. No data sheet shows that, and pqsim assumes 0.5 ms.
  columns: [variant, elapsed_s]
  runs:
    - [hp_c3323a, 22.388]
