description: 8 cores at 2.6 GHz, 64 GiB, 12 + 8 disks of 15,000 rpm
hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 64G
  storage:
    data: {disks: 12, disk: cheetah-15k5, controllers: 2, controller: fc-8g}
    scratch: {disks: 8, disk: cheetah-15k5, controllers: 2, controller: fc-8g}
    log: {disk: cheetah-15k5}
database:
  release: "11.2"
  parameters: {sga_target: 24G, pga_aggregate_target: 16G}
  io_calibration: {max_mbps: 1200 MB/s, max_pmbps: 200 MB/s}
  tablespaces:
    users: {storage: data, striping: asm}
    temp: {storage: scratch, striping: asm, temp: true}
    redo: {storage: log, redo: true}
