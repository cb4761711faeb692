extends: [smp-2025.yaml]
description: 4 nodes of 4 cores that share 4 + 4 NVMe drives
hardware:
  architecture: cluster
  nodes: 4
  cpu: {cores: 4}
  interconnect: 100gbe
