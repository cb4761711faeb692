extends: [smp-2025.yaml]
description: 4 shared-nothing nodes, each with 4 cores and 4 + 4 NVMe drives
hardware:
  architecture: mpp
  nodes: 4
  cpu: {cores: 4}
  interconnect: 100gbe
