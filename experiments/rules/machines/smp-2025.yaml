description: 8 cores at 3 GHz, 128 GiB, 4 + 4 NVMe drives
hardware:
  cpu: {cores: 8, clock: 3 GHz}
  memory: 128G
  storage:
    data: {disks: 4, disk: pm9a3, controllers: 4, controller: pcie-4-x4}
    scratch: {disks: 4, disk: pm9a3, controllers: 4, controller: pcie-4-x4}
    log: {disk: pm9a3}
database:
  release: "19"
  parameters: {sga_target: 48G, pga_aggregate_target: 32G}
  io_calibration: {max_mbps: 26 GB/s, max_pmbps: 1400 MB/s}
  tablespaces:
    users: {storage: data, striping: asm}
    temp: {storage: scratch, striping: asm, temp: true}
    redo: {storage: log, redo: true}
