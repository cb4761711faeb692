description: 4 CPUs at 167 MHz, 512 MiB, 8 + 8 SCSI disks
hardware:
  cpu: {cores: 4, clock: 167 MHz}
  memory: 512M
  storage:
    data: {disks: 8, disk: barracuda-4lp, controllers: 4, controller: fast-wide-scsi}
    scratch: {disks: 8, disk: barracuda-4lp, controllers: 4, controller: fast-wide-scsi}
    log: {disk: barracuda-4lp}
database:
  release: "7.3"
  parameters: {db_block_size: 8k, db_block_buffers: 8192, sort_area_size: 2M}
  tablespaces:
    users: {storage: data, striping: os}
    temp: {storage: scratch, striping: os, temp: true}
    redo: {storage: log, redo: true}
