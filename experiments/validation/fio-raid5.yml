extends: fio.yml
hardware:
  storage: {md: {disks: 8, disk: {capacity: 2 TB, rpm: 7200, average_seek: 8.5 ms, transfer_rate: 130 MB/s}}}
database:
  tablespaces: {users: {redundancy: raid5, stripe_size: 512k}}
  tables: {device: {size: 100G}}

case:
  title: Eight disks in RAID 5 against queue depth
  credit: Louwrentius, the benchmark data of "fio-plot"
  about: >-
    Eight drives of 2 TB under Linux's md, read at random over 100 GiB. Their model and the chunk are not stated.
    Each time is 1000 x depth / IOPS. The drive's figures are unverified data-sheet values.
  seen: shaped it
  napkin: one read's latency, until all eight disks are busy
  fits: [{workload.fio.sessions: [1]}]
  cause: >-
    These drives gain more from a deep queue than the model's do, and more than the one in `fio-disk`. Their model is
    not stated, and at depth 1 they are a half slower than the figures guessed for them.
  columns: [workload.fio.sessions, elapsed_s, napkin]
  runs:
    - [1, 9.425, 9.425]
    - [2, 9.847, 9.425]
    - [4, 11.18, 9.425]
    - [8, 13.88, 9.425]
    - [16, 18.92, 18.85]
    - [32, 28.06, 37.7]
    - [64, 43.64, 75.4]
