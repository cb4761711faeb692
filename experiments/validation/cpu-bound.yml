# A scan whose data is in memory, so that only the CPUs matter. The cases that extend it give the CPUs.
hardware:
  memory: 64G
  storage: {ram: {disk: {transfer_rate: 1000 GB/s, latency: 1 us}}}
database:
  parameters: {parallel_max_servers: 256}
  tables: {data: {size: 100G}}
statements:
  work: {plan: [{scan: data}, aggregate]}
