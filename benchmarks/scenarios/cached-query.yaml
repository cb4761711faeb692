description: Many sessions that run a short parallel query on a cached table
hardware:
  cpu: {cores: 64, clock: 2.6 GHz}
  memory: 256G
  storage: {a: {disks: 4, disk: pm9a3}}
database:
  release: 19
  parameters: {db_cache_size: 64G, parallel_max_servers: 640, parallel_min_servers: 640}
  tables: {t: {size: 1G, rows: 10M, cache: true}}
statements:
  q: {dop: 12, plan: [{scan: {table: t, cpu_time: 2 s}}, aggregate]}
workload:
  u: {statement: q, sessions: 24, duration: 1 min}
