# Each row of the table, put into the template, is the machine oci-NAME. A flexible shape's name ends in its OCPUs.
template: |
  # Limits: Oracle's pages on compute shapes and block volumes (undated copies). 16 GB an OCPU is a choice.
  # No source gives prices that agree: add prices.hourly and prices.volumes.gib.
  # Oracle's own EPYCs have no SPEC results, so the part is the nearest that has.
  # Volumes are billed for the data that they hold. Their capacity is only a ceiling, and a guess.
  description: "OCI $name: $ocpus OCPUs, $gb GB, network $gbit_per_s Gbit/s"
  hardware:
    cpu: {part: $cpu, cores: $ocpus, clock: $ghz GHz}
    memory: ${gb}G
    adapter: {bandwidth: $gbit_per_s Gbit/s}
    storage:
      block:    # together at least a quarter over the network; a volume under 1 TB would be slower
        disks: $volumes
        disk: {part: oci-balanced, capacity: 32 TiB}
  database:
    tablespaces:
      users: {storage: block, striping: asm, stripe_size: 4M}
  prices:
    cloud: oci
    volumes: {least_size: 1 TB, included_iops: 25k, included_rate: 480 MB/s}
    years: 3
table:
  - [name,                   cpu,            ghz, ocpus, gb,   gbit_per_s, volumes]
  - [vm.standard.e5.flex-8,  epyc-9654,      2.4, 8,     128,  8,          4]
  - [vm.standard.e5.flex-16, epyc-9654,      2.4, 16,    256,  16,         6]
  - [vm.standard.e5.flex-32, epyc-9654,      2.4, 32,    512,  32,         11]
  - [vm.standard.e5.flex-64, epyc-9654,      2.4, 64,    1024, 40,         14]
  - [vm.standard.e6.flex-8,  epyc-9755,      2.7, 8,     128,  8,          4]
  - [vm.standard.e6.flex-16, epyc-9755,      2.7, 16,    256,  16,         6]
  - [vm.standard.e6.flex-32, epyc-9755,      2.7, 32,    512,  32,         11]
  - [vm.standard.e6.flex-64, epyc-9755,      2.7, 64,    1024, 64,         21]
  - [vm.optimized3.flex-8,   xeon-gold-6354, 3.0, 8,     128,  32,         11]
  - [vm.optimized3.flex-16,  xeon-gold-6354, 3.0, 16,    256,  40,         14]
