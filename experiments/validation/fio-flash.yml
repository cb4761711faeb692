extends: fio.yml
hardware:
  storage: {ssd: {disk: {part: pm893, capacity: 480 GB}}}
database:
  tables: {device: {size: 440G}}

case:
  title: A SATA SSD against queue depth
  credit: Louwrentius, the benchmark data of "fio-plot"
  about: >-
    A Samsung PM883 behind an IBM M1015, read at random over the whole drive. Its successor's figures stand in.
    Each time is 1000 x depth / IOPS. The drive's figures are unverified data-sheet values.
  seen: shaped it
  napkin: one read's latency, up to the data sheet's IOPS
  fits: [{workload.fio.sessions: [1]}]
  cause: >-
    The drive stopped at 45,000 IOPS, where its successor's data sheet says 98,000. The adapter or the one fio process
    may have set that limit, and a run at depth 1 cannot show it.
  columns: [workload.fio.sessions, elapsed_s, napkin]
  runs:
    - [1, 0.1565, 0.1565]
    - [2, 0.172, 0.1565]
    - [4, 0.1902, 0.1565]
    - [8, 0.2303, 0.1565]
    - [16, 0.3525, 0.1633]
    - [32, 0.7048, 0.3265]
    - [64, 1.409, 0.6531]
