# A DEC Alpha of 1993 with host striping. A read spans many disks, and three are in flight.
hardware:
  cpu: {cores: 1, clock: 200 MHz}
  memory: 256M
  storage:
    set:
      disk: {capacity: 1.05 GB, rpm: 5400, average_seek: 10.5 ms, transfer_rate: 1.8 MB/s} # an RZ26, as measured
      controller: {bandwidth: 10 MB/s} # fast SCSI
database:
  release: "11.2" # for asynchronous I/O
  parameters:
    sga_target: 8M
    workarea_size_policy: manual
    sort_area_size: 128M
    parallel_adaptive_multi_user: false
    parallel_min_servers: 8
  tablespaces: {users: {stripe_size: 64k}}
costs: {read_depth: 3}
calibration: {measured: [hardware.storage.set.disk.transfer_rate]}
