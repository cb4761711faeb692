# After a move to the cloud the CPUs are faster, and the scans are not.
# Each volume counts a 1 MB read as four I/Os, so its 3,000 IOPS carry 750 MiB/s of the 1,000 that were paid for.
# Paying for more IOPS reaches the volume's cap on throughput, and adding volumes reaches the instance's.
description: Volume and instance caps hold a scan back, whatever the CPUs

hardware:
  cpu: {cores: 32, threads_per_core: 2, clock: 2.9 GHz}
  memory: 512G
  adapter: aws-r6i-16xlarge
  storage:
    ebs:
      disks: 1
      disk: {part: aws-gp3-max, iops: 3000}

database:
  release: "19"
  tables:
    sales: {size: 500G, rows: 2G}

statements:
  total: {dop: 16, plan: [{scan: sales}, aggregate]}

variants:
  faster-cpus: {hardware.cpu.clock: 3.8 GHz}
  more-iops: {hardware.storage.ebs.disk.iops: 16000}
  eight-volumes: {hardware.storage.ebs.disks: 8}
