extends: [smp-2012.yaml]
description: 4 nodes of 4 cores that share 12 + 8 disks of 15,000 rpm
hardware:
  architecture: cluster
  nodes: 4
  cpu: {cores: 4}
  interconnect: 10gbe
