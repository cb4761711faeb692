extends: fio.yml
hardware:
  storage: {sata: {disk: {capacity: 1 TB, rpm: 7200, average_seek: 8.9 ms, transfer_rate: 90 MB/s}}}
database:
  tables: {device: {size: 920G}}

case:
  title: A SATA disk against queue depth
  credit: Louwrentius, the benchmark data of "fio-plot"
  about: >-
    A Samsung F1 of 1 TB on AHCI, read at random over the whole drive.
    Each time is 1000 x depth / IOPS. The drive's figures are unverified data-sheet values.
  seen: shaped it
  napkin: the same IOPS at any depth
  fits: [{workload.fio.sessions: [1]}]
  columns: [workload.fio.sessions, elapsed_s, napkin]
  runs:
    - [1, 13.87, 13.87]
    - [2, 27.51, 27.74]
    - [4, 53.05, 55.48]
    - [8, 92.49, 111.0]
    - [16, 144.1, 221.9]
    - [32, 244.3, 443.8]
