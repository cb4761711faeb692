claim: >-
  If one process already saturates the storage, more gain nothing. Short of that, parallel reads can speed up a scan
  that was waiting on I/O and not on a CPU.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: degree
then: smp-2012
points:
  saturated: {hardware.adapter: {bandwidth: 100 MB/s}}
  serial: {dop: 1}
  parallel: {}
tests:
  - says: No gain on saturated storage
    measure: speedup
    of: saturated
    at_most: 1.1
  - says: Otherwise the serial scan waits on its disks
    measure: bottleneck
    of: serial
    equals: disk
  - says: Parallel reads speed up a scan that waits
    of: serial
    over: parallel
    at_least: 1.05
