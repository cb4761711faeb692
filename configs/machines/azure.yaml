# Each row of the table, put into the template, is the machine azure-NAME. `pqsim init azure-e32bds_v5` writes one out.
template: |
  # Limits, uncached and for $volume: Microsoft's pages on VM sizes (July 2024 to March 2025) and on disk types
  # (November 2025). Ebdsv5's are those over NVMe.
  # Rent: US dollars, on demand, Linux, East US, October 2023, from Microsoft's Oracle-Workloads-for-Azure workbook.
  # No source gives the disks' prices: add them under prices.volumes.
  # The part is the nearest with SPEC results. The disks' latency and the length of a burst are guesses.
  # The local disk ($local_gib GiB) is not used.
  # Disks are billed for the data that they hold. Their capacity is only a ceiling, and a guess.
  description: "Azure $name: $cores cores, $gib GiB, disks to $mb_per_s MB/s"
  hardware:
    cpu: {part: $cpu, cores: $cores}
    memory: ${gib}G
    adapter: {bandwidth: $mb_per_s MB/s, iops: $iops, io_size: 256k, burst: $burst}
    storage:
      managed:    # together a quarter over the VM's limits, as load is never spread quite evenly
        disks: 12
        disk: {capacity: 32 TiB, transfer_rate: $volume_mb_per_s MB/s, iops: $volume_iops, io_size: 256k, latency: 1 ms}
  database:
    tablespaces:
      users: {storage: managed, striping: asm, stripe_size: 4M}
  prices:
    cloud: azure
    hourly: $hourly
    volumes: {included_iops: 3000, included_rate: 125 MB/s}
    years: 3
table:
  - [name,         cpu,                 cores, gib,  mb_per_s, iops,   volume,         volume_mb_per_s, volume_iops, local_gib, hourly, burst]
  - [e8bds_v5,     xeon-platinum-8358,  4,     64,   1200,     44200,  Premium SSD v2, 125,             4700,        300,       0.668,  null]
  - [e16bds_v5,    xeon-platinum-8358,  8,     128,  2300,     88400,  Premium SSD v2, 240,             9300,        600,       1.336,  null]
  - [e32bds_v5,    xeon-platinum-8358,  16,    256,  4800,     174200, Premium SSD v2, 500,             18200,       1200,      2.672,  null]
  - [e64bds_v5,    xeon-platinum-8358,  32,    512,  7800,     294800, Premium SSD v2, 815,             30800,       2400,      5.344,  null]
  - [e96bds_v5,    xeon-platinum-8358,  48,    672,  8500,     390000, Premium SSD v2, 890,             40700,       3600,      8.016,  null]
  - [e112ibds_v5,  xeon-platinum-8358,  56,    672,  10000,    400000, Premium SSD v2, 1045,            41700,       3800,      10.287, null]
  - [e16ds_v5,     xeon-platinum-8358,  8,     128,  600,      25600,  Premium SSD,    125,             3000,        600,       1.152,  "{rate: 1200 MB/s, iops: 40000, duration: 30 min}"]
  - [e32ds_v5,     xeon-platinum-8358,  16,    256,  865,      51200,  Premium SSD,    125,             5400,        1200,      2.304,  "{rate: 2000 MB/s, iops: 80000, duration: 30 min}"]
  - [e64ds_v5,     xeon-platinum-8358,  32,    512,  1735,     80000,  Premium SSD,    185,             8400,        2400,      4.608,  "{rate: 3000 MB/s, iops: 80000, duration: 30 min}"]
  - [m64bds_1_v3,  xeon-platinum-8480+, 32,    1397, 6000,     160000, Premium SSD v2, 625,             16700,       3000,      null,   null]
  - [m176bds_4_v3, xeon-platinum-8480+, 88,    3892, 10000,    650000, Premium SSD v2, 1045,            67800,       8000,      null,   null]
