extends: [smp-1996.yaml]
description: 4 shared-nothing nodes, each with a 66 MHz CPU and 2 + 2 SCSI disks
hardware:
  architecture: mpp
  nodes: 4
  cpu: {cores: 1, clock: 66 MHz}
  interconnect: switch-1996
  storage:
    data: {disks: 2, controllers: 1}
    scratch: {disks: 2, controllers: 1}
