# Two scans at DOP 2 on two shared-nothing nodes, under a release that gives a server any node's granules.
hardware:
  architecture: mpp
  nodes: 2
  cpu: {clock: 200 MHz}
  interconnect: {bandwidth: 10 MB/s}
  storage:
    data:
      disks: 12
      disk: {average_seek: 9 ms, capacity: 9 GB, rpm: 7200, transfer_rate: 7 MB/s}
      controllers: 4
      controller: {bandwidth: 20 MB/s}
database:
  release: "7.2"
  parameters: {db_block_size: 8k}
  tablespaces:
    users: {redundancy: mirror, stripe_size: 256k}
  tables:
    facts: {size: 7011126249, rows: 35055631}
statements:
  large: {dop: 2, plan: [{scan: facts}, aggregate]}
workload:
  large: {statement: large, sessions: 2}
