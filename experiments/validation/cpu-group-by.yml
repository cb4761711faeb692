hardware:
  cpu: {cores: 6, threads_per_core: 2} # the source says only 12 logical CPUs
  memory: 4G
  storage: {ram: {disk: {transfer_rate: 1000 GB/s, latency: 1 us}}} # the data is cached
database:
  parameters: {parallel_max_servers: 1024}
  tables: {tickets: {size: 39M, rows: 1M}}
statements:
  count: {plan: [{scan: tickets}, {group_by: {groups: 100}}]}

case:
  title: SQL Server GROUP BY, DOP 1 to 12
  credit: '"Diario de tuning - HelpDesk (Fase 4)", case 8'
  about: A million cached rows under SQL Server 2025, in a fifth of a second or less.
  parallelism: dop
  fits: [{dop: [1, 4]}]
  columns: [dop, elapsed_s, cpu_s]
  runs:
    - [1, 0.205, 0.205]
    - [2, 0.125, 0.249]
    - [4, 0.063, 0.243]
    - [8, 0.047, 0.351]
    - [12, 0.042, 0.461]
