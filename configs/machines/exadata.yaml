# Each row of the table, put into the template, is the machine exadata-NAME, with High Capacity cells and the least memory.
template: |
  # Oracle's data sheets of 2020 to 2025, at second hand: rates from the ExaCell_IOPS catalogue, processors and memory
  # from ITDrafts (December 2025). A disk's rate is a quarter rack's 5.4 GB/s over its 36 disks.
  # A flash card's write rate is its share of a cell's 8 kB writes a second. Large writes may be quicker.
  # No source gives a price: add yours as prices.machine.
  # Oracle's own EPYCs have no SPEC results, so the part is the nearest that has. The latencies are guesses, and
  # the cells' memory tier is left out.
  description: "Exadata $name: $servers servers of $cores cores, $cells cells that scan flash at $scan_gb_per_s GB/s each"
  hardware:
    architecture: cluster
    nodes: $servers
    cpu: {part: $cpu, cores: $cores, clock: $ghz GHz}
    memory: ${gb}G
    interconnect: 100gbe
    adapter: {bandwidth: 200 Gbit/s, iops: $server_iops}    # two ports
    storage:
      cells:
        disks: $disks
        disk: {capacity: $disk_tb TB, rpm: 7200, transfer_rate: 150 MB/s}
        controllers: $cells
        controller:    # a cell: its flash caches reads and writes
          bandwidth: $scan_gb_per_s GB/s
          iops: $cell_iops
          read_cache: $flash_tb TB
          write_cache: $flash_tb TB
        offload: {cores: $cell_cores, threads_per_core: 2, clock: $cell_ghz GHz}
      flash:    # the same cells' four cards each, where temp is written and read back without reaching a disk
        disks: $cards
        disk: {capacity: $card_tb TB, transfer_rate: $card_gb_per_s GB/s, write_rate: $card_write_gb_per_s GB/s, latency: 200 us}
  database:
    tablespaces:
      users: {storage: cells, striping: asm, stripe_size: 4M, redundancy: triple}
      temp: {storage: flash, temp: true, striping: asm, stripe_size: 4M, redundancy: triple}
  prices:
    machine: null
    years: 3
table:
  - [name,         servers, cells, disks, cpu,                cores, ghz, gb,  server_iops, cell_cores, cell_ghz, disk_tb, flash_tb, scan_gb_per_s, cell_iops, cards, card_tb, card_gb_per_s, card_write_gb_per_s]
  - [x8m-quarter,  2,       3,     36,    xeon-platinum-8260, 48,    2.4, 384, 1.5M,        32,         2.3,      14,      25.6,     25,            1.5M,      12,    6.4,     6.25,          0.96]
  - [x8m-half,     4,       7,     84,    xeon-platinum-8260, 48,    2.4, 384, 1.5M,        32,         2.3,      14,      25.6,     25,            1.5M,      28,    6.4,     6.25,          0.96]
  - [x8m-full,     8,       14,    168,   xeon-platinum-8260, 48,    2.4, 384, 1.5M,        32,         2.3,      14,      25.6,     25,            1.5M,      56,    6.4,     6.25,          0.96]
  - [x9m-quarter,  2,       3,     36,    xeon-platinum-8358, 64,    2.6, 512, 2.8M,        32,         2.2,      18,      25.6,     45,            2.3M,      12,    6.4,     11.25,         1.26]
  - [x9m-half,     4,       7,     84,    xeon-platinum-8358, 64,    2.6, 512, 2.8M,        32,         2.2,      18,      25.6,     45,            2.3M,      28,    6.4,     11.25,         1.26]
  - [x9m-full,     8,       14,    168,   xeon-platinum-8358, 64,    2.6, 512, 2.8M,        32,         2.2,      18,      25.6,     45,            2.3M,      56,    6.4,     11.25,         1.26]
  - [x10m-quarter, 2,       3,     36,    epyc-9654,          192,   2.6, 512, 2.8M,        64,         2.7,      22,      27.2,     45,            2.8M,      12,    6.8,     11.25,         1.88]
  - [x11m-quarter, 2,       3,     36,    epyc-9755,          192,   2.6, 512, 2.8M,        64,         2.95,     22,      27.2,     100,           2.8M,      12,    6.8,     25,            2.05]
