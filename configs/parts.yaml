# Parts that a scenario may name in place of their figures:
#   disk: barracuda-4lp
#   disk: {part: barracuda-4lp, capacity: 4.3 GB}
#
# `transfer_rate` is what a long read sustains, averaged over the platter. That is less than the media rate and less
# than a data sheet's maximum. For 1990s drives it is guessed at two thirds of the media rate, the ratio of the RZ26,
# for which both are known. For later drives it is guessed at four fifths of the maximum.

disk:
  rz26:
    capacity: 1.05 GB
    rpm: 5360
    track_seek: 1.01 ms
    average_seek: 10.5 ms
    full_seek: 19.1 ms
    transfer_rate: 1.8 MB/s
    source: DEC RZ26. Mechanics from DiskSim's model of the drive; rate as measured in 1993 for the AlphaSort paper.
  hp-c3323a:
    capacity: 1.05 GB
    rpm: 5396
    track_seek: 1.18 ms
    average_seek: 9.53 ms
    full_seek: 18.12 ms
    transfer_rate: 3.1 MB/s
    source: HP C3323A. Mechanics from DiskSim's model of the drive; the rate is a guess from its media rate.
  barracuda-4lp:
    capacity: 2.1 GB
    rpm: 7200
    track_seek: 1.94 ms
    average_seek: 9.33 ms
    full_seek: 16.68 ms
    transfer_rate: 6.8 MB/s
    source: Seagate ST32171W. Mechanics from DiskSim's model of the drive; the rate is a guess from its media rate.
  cheetah-9lp:
    capacity: 9.11 GB
    rpm: 10045
    track_seek: 0.83 ms
    average_seek: 5.47 ms
    full_seek: 10.63 ms
    transfer_rate: 12.3 MB/s
    source: Seagate ST39102LW. Mechanics from DiskSim's model of the drive; the rate is a guess from its media rate.
  cheetah-15k5:
    capacity: 300 GB
    rpm: 15000
    average_seek: 4 ms
    transfer_rate: 100 MB/s
    source: Seagate Cheetah 15K.5, second-hand from the OSTEP textbook; the rate is a guess from its 125 MB/s maximum.
  barracuda-1tb:
    capacity: 1 TB
    rpm: 7200
    average_seek: 9 ms
    transfer_rate: 84 MB/s
    source: Seagate Barracuda SATA, second-hand from the OSTEP textbook; the rate is a guess from its 105 MB/s.
  pm893:
    capacity: 3.84 TB
    latency: 120 us
    iops: 98k
    write_iops: 30k
    transfer_rate: 550 MB/s
    write_rate: 520 MB/s
    source: Samsung PM893 SATA SSD, the maker's figures at second hand. Latency and capacity are guesses.
  pm9a3:
    capacity: 3.84 TB
    latency: 80 us
    iops: 900k
    write_iops: 200k
    transfer_rate: 6500 MB/s
    write_rate: 3500 MB/s
    source: Samsung PM9A3 U.2 NVMe SSD, launch figures as reported by heise.de. Latency and capacity are guesses.
  aws-gp3:
    latency: 2 ms
    iops: 3000
    io_size: 256k
    transfer_rate: 125 MiB/s
    source: EBS gp3 with its included limits, from the Amazon EC2 User Guide of June 2023. Latency is a guess.
  aws-gp3-80k:
    latency: 1.05 ms
    write_latency: 2 ms
    iops: 80k
    io_size: 256k
    transfer_rate: 2000 MiB/s
    source: >-
      EBS gp3 at its limits since 2025, from the EC2 API's CreateVolume in botocore 1.45.11. The latencies are the
      middle figures that Netflix's service-capacity-modeling assumes (October 2026).
  aws-gp3-max:
    latency: 2 ms
    iops: 16000
    io_size: 256k
    transfer_rate: 1000 MiB/s
    source: EBS gp3 at its limits until 2025, from the Amazon EC2 User Guide of June 2023. Latency is a guess.
  aws-io2-max:
    latency: 500 us
    iops: 256k
    io_size: 256k
    transfer_rate: 4000 MiB/s
    source: EBS io2 Block Express fully provisioned, from the Amazon EC2 User Guide of June 2023. Latency is a guess.
  aws-io2-64k:
    latency: 1 ms
    iops: 64000
    io_size: 256k
    transfer_rate: 1000 MiB/s
    source: EBS io2 without Block Express, at its most, from the Amazon EC2 User Guide of June 2023. Latency is a guess.
  aws-st1-1tib:
    capacity: 1 TiB
    latency: 10 ms
    iops: 40
    io_size: 1M
    transfer_rate: 40 MiB/s
    burst: {rate: 250 MiB/s, iops: 250, duration: 83 min}
    source: >-
      EBS st1 of 1 TiB. Rates and I/O size from the Amazon EC2 User Guide of June 2023. Latency, an I/O for each MiB
      of throughput, and a balance of 1 TiB (which sets the duration) are guesses.
  oci-ultra-max:
    capacity: 1500 GB
    latency: 500 us
    iops: 300k
    transfer_rate: 2680 MB/s
    source: A 1.5 TB OCI volume at 120 VPU, from Oracle's Block Volume documentation (undated). Latency is a guess.
  oci-balanced:
    latency: 1 ms
    iops: 25k
    transfer_rate: 480 MB/s
    source: A 1 TB OCI block volume at 10 VPU, from Oracle's Block Volume documentation (undated). Latency is a guess.

controller: &buses
  fast-scsi: {bandwidth: 10 MB/s, source: "Fast SCSI, nominal rate."}
  fast-wide-scsi: {bandwidth: 20 MB/s, source: "Fast Wide SCSI, nominal rate."}
  ultra-wide-scsi: {bandwidth: 40 MB/s, source: "Ultra Wide SCSI, nominal rate."}
  ultra2-wide-scsi: {bandwidth: 80 MB/s, source: "Ultra2 Wide SCSI, nominal rate."}
  ultra160-scsi: {bandwidth: 160 MB/s, source: "Ultra160 SCSI, nominal rate."}
  ultra320-scsi: {bandwidth: 320 MB/s, source: "Ultra320 SCSI, nominal rate."}
  sata-3: {bandwidth: 600 MB/s, source: "SATA at 6 Gbit/s, less its 8b/10b coding."}
  sas-2-x4: {bandwidth: 2400 MB/s, source: "Four SAS lanes at 6 Gbit/s, less their 8b/10b coding."}
  sas-3-x4: {bandwidth: 4800 MB/s, source: "Four SAS lanes at 12 Gbit/s, less their 8b/10b coding."}
  fc-4g: {bandwidth: 400 MB/s, source: "4GFC Fibre Channel, nominal rate."}
  fc-8g: {bandwidth: 800 MB/s, source: "8GFC Fibre Channel, nominal rate."}
  fc-16g: {bandwidth: 1600 MB/s, source: "16GFC Fibre Channel, nominal rate."}
  fc-32g: {bandwidth: 3200 MB/s, source: "32GFC Fibre Channel, nominal rate."}
  pcie-3-x4: {bandwidth: 32 Gbit/s, source: "Four lanes of PCIe 3.0, nominal rate."}
  pcie-4-x4: {bandwidth: 64 Gbit/s, source: "Four lanes of PCIe 4.0, nominal rate."}
  pcie-5-x4: {bandwidth: 128 Gbit/s, source: "Four lanes of PCIe 5.0, nominal rate."}

adapter:
  <<: *buses
  aws-r6i-8xlarge:
    bandwidth: 1250 MB/s
    iops: 40k
    io_size: 256k
    source: &ebs EBS limits from EC2's DescribeInstanceTypes, as of December 2026.
  aws-r6i-16xlarge: {bandwidth: 2500 MB/s, iops: 80k, io_size: 256k, source: *ebs}
  aws-r6i-32xlarge: {bandwidth: 5000 MB/s, iops: 160k, io_size: 256k, source: *ebs}
  aws-r6i-24xlarge: {bandwidth: 3750 MB/s, iops: 120k, io_size: 256k, source: *ebs}
  aws-r6i-2xlarge:
    bandwidth: 312.5 MB/s
    iops: 12k
    io_size: 256k
    burst: &r6i-burst {rate: 1250 MB/s, iops: 40k, duration: 30 min}
    source: &bursts >-
      Baseline and burst EBS limits from EC2's DescribeInstanceTypes, as of December 2026. That a burst lasts 30 minutes
      is a guess.
  aws-r6i-4xlarge: {bandwidth: 625 MB/s, iops: 20k, io_size: 256k, burst: *r6i-burst, source: *bursts}
  aws-r5-4xlarge: {bandwidth: 593.75 MB/s, iops: 18750, io_size: 256k, source: *ebs}
  aws-r5-8xlarge: {bandwidth: 850 MB/s, iops: 30k, io_size: 256k, source: *ebs}
  aws-r5-16xlarge: {bandwidth: 1700 MB/s, iops: 60k, io_size: 256k, source: *ebs}
  aws-r5-24xlarge: {bandwidth: 2375 MB/s, iops: 80k, io_size: 256k, source: *ebs}
  aws-r6in-8xlarge: {bandwidth: 3125 MB/s, iops: 100k, io_size: 256k, source: *ebs}
  aws-r6in-16xlarge: {bandwidth: 6250 MB/s, iops: 200k, io_size: 256k, source: *ebs}
  aws-r6in-32xlarge: {bandwidth: 12500 MB/s, iops: 400k, io_size: 256k, source: *ebs}
  aws-r5b-4xlarge: {bandwidth: 1250 MB/s, iops: 43333, io_size: 256k, source: *ebs}
  aws-r5b-16xlarge: {bandwidth: 5000 MB/s, iops: 173333, io_size: 256k, source: *ebs}
  aws-r5b-8xlarge: {bandwidth: 2500 MB/s, iops: 86667, io_size: 256k, source: *ebs}
  aws-r5b-24xlarge: {bandwidth: 7500 MB/s, iops: 260k, io_size: 256k, source: *ebs}

interconnect:
  ipsc-2:
    bandwidth: 2.8 MB/s
    latency: 0.72 ms
    source: Intel iPSC/2, from DeWitt et al., The Gamma Database Machine Project (1990). Latency is from a 50-byte message.
  switch-1996: {bandwidth: 35 MB/s, latency: 200 us, source: "A guess at the switch of a mid-1990s MPP."}
  fast-ethernet: {bandwidth: 100 Mbit/s, latency: 500 us, source: &nominal "Nominal rate. Latency is a guess."}
  1gbe: {bandwidth: 1 Gbit/s, latency: 100 us, source: *nominal}
  10gbe: {bandwidth: 10 Gbit/s, latency: 50 us, source: *nominal}
  25gbe: {bandwidth: 25 Gbit/s, latency: 30 us, source: *nominal}
  100gbe: {bandwidth: 100 Gbit/s, latency: 10 us, source: *nominal}
  infiniband-ddr: {bandwidth: 16 Gbit/s, latency: 15 us, source: &data "Data rate of a 4x link. Latency is a guess."}
  infiniband-qdr: {bandwidth: 32 Gbit/s, latency: 10 us, source: *data}
  infiniband-edr: {bandwidth: 100 Gbit/s, latency: 5 us, source: *nominal}

# Processors. A rating is the median of SPEC's published SPECrate2017_int_base results for each core, to March 2026. It
# is for a full chip with every thread busy, and is not Oracle's own speed. The clock is the base clock. `core_factor`
# is given where a summary of Oracle's table has it: 0.5 for x86 and 1 for POWER8.
cpu:
  xeon-x5460: {rating: 1.47, clock: 3.17 GHz, cores_per_socket: 4, threads_per_core: 1, core_factor: 0.5, source: &old SPECint_rate_base2006 over 9.52.}
  xeon-x5570: {rating: 3.11, clock: 2.93 GHz, cores_per_socket: 4, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-x5670: {rating: 2.92, clock: 2.93 GHz, cores_per_socket: 6, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-x5690: {rating: 3.41, clock: 3.47 GHz, cores_per_socket: 6, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-x7560: {rating: 2.37, clock: 2.27 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e7-4870: {rating: 2.72, clock: 2.4 GHz, cores_per_socket: 10, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e5-2690: {rating: 4.36, clock: 2.9 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e5-2643-v2: {rating: 5.35, clock: 3.5 GHz, cores_per_socket: 6, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e5-2697-v2: {rating: 4.08, clock: 2.7 GHz, cores_per_socket: 12, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e7-4890-v2: {rating: 4.03, clock: 2.8 GHz, cores_per_socket: 15, threads_per_core: 2, core_factor: 0.5, source: &old-few "SPECint_rate_base2006 over 9.52, from one or two results."}
  xeon-e5-2667-v3: {rating: 5.33, clock: 3.2 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e5-2699-v3: {rating: 3.97, clock: 2.3 GHz, cores_per_socket: 18, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e7-8890-v3: {rating: 4.03, clock: 2.5 GHz, cores_per_socket: 18, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e5-2643-v4: {rating: 6.13, clock: 3.4 GHz, cores_per_socket: 6, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e5-2699-v4: {rating: 4.13, clock: 2.2 GHz, cores_per_socket: 22, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-e7-8890-v4: {rating: 3.83, clock: 2.2 GHz, cores_per_socket: 24, threads_per_core: 2, core_factor: 0.5, source: *old}
  xeon-gold-6144: {rating: 7.19, clock: 3.5 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: &spec SPECrate2017_int_base.}
  xeon-platinum-8160: {rating: 4.69, clock: 2.1 GHz, cores_per_socket: 24, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-gold-6244: {rating: 8.38, clock: 3.6 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-gold-6248r: {rating: 6.77, clock: 3.0 GHz, cores_per_socket: 24, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-platinum-8260: {rating: 5.88, clock: 2.4 GHz, cores_per_socket: 24, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-gold-6334: {rating: 9.12, clock: 3.6 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-gold-6354: {rating: 8.61, clock: 3.0 GHz, cores_per_socket: 18, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-platinum-8358: {rating: 7.42, clock: 2.6 GHz, cores_per_socket: 32, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-platinum-8380: {rating: 6.92, clock: 2.3 GHz, cores_per_socket: 40, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-gold-6434: {rating: 12.34, clock: 3.7 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-gold-6444y: {rating: 12.0, clock: 3.6 GHz, cores_per_socket: 16, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-platinum-8480+: {rating: 8.26, clock: 2.0 GHz, cores_per_socket: 56, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-gold-6544y: {rating: 12.03, clock: 3.6 GHz, cores_per_socket: 16, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-platinum-8592+: {rating: 8.36, clock: 1.9 GHz, cores_per_socket: 64, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-6507p: {rating: 13.16, clock: 3.5 GHz, cores_per_socket: 8, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-6724p: {rating: 12.56, clock: 3.6 GHz, cores_per_socket: 16, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-6767p: {rating: 10.47, clock: 2.4 GHz, cores_per_socket: 64, threads_per_core: 2, core_factor: 0.5, source: *spec}
  xeon-6980p: {rating: 9.51, clock: 2.0 GHz, cores_per_socket: 128, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-7551: {rating: 4.2, clock: 2.0 GHz, cores_per_socket: 32, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-7f52: {rating: 9.0, clock: 3.5 GHz, cores_per_socket: 16, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-7742: {rating: 5.21, clock: 2.25 GHz, cores_per_socket: 64, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-73f3: {rating: 10.62, clock: 3.5 GHz, cores_per_socket: 16, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-7763: {rating: 6.38, clock: 2.45 GHz, cores_per_socket: 64, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-9174f: {rating: 13.84, clock: 4.1 GHz, cores_per_socket: 16, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-9374f: {rating: 12.75, clock: 3.85 GHz, cores_per_socket: 32, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-9654: {rating: 8.65, clock: 2.4 GHz, cores_per_socket: 96, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-9175f: {rating: 18.62, clock: 4.2 GHz, cores_per_socket: 16, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-9575f: {rating: 12.7, clock: 3.3 GHz, cores_per_socket: 64, threads_per_core: 2, core_factor: 0.5, source: *spec}
  epyc-9755: {rating: 10.66, clock: 2.7 GHz, cores_per_socket: 128, threads_per_core: 2, core_factor: 0.5, source: *spec}
  power7: {rating: 3.38, clock: 3.56 GHz, cores_per_socket: 8, threads_per_core: 4, source: *old}
  power7+: {rating: 4.04, clock: 4.23 GHz, cores_per_socket: 8, threads_per_core: 4, source: *old}
  power8-s824: {rating: 5.67, clock: 3.52 GHz, cores_per_socket: 6, threads_per_core: 8, core_factor: 1, source: *old-few}
  power8-e880: {rating: 6.81, clock: 4.36 GHz, cores_per_socket: 8, threads_per_core: 8, core_factor: 1, source: *old-few}
  power9-s924: {rating: 8.88, clock: 3.4 GHz, cores_per_socket: 12, threads_per_core: 8, source: &spec-few "SPECrate2017_int_base, from one or two results."}
  power10-e1050: {rating: 12.71, clock: 2.95 GHz, cores_per_socket: 24, threads_per_core: 8, source: *spec-few}
  power10-e1080: {rating: 14.17, clock: 3.55 GHz, cores_per_socket: 15, threads_per_core: 8, source: *spec-few}
  sparc-t5: {rating: 2.88, clock: 3.6 GHz, cores_per_socket: 16, threads_per_core: 8, source: *old-few}
  sparc-m7: {rating: 3.56, clock: 4.13 GHz, cores_per_socket: 32, threads_per_core: 8, source: *spec-few}
  sparc64-xii-m12-2s: {rating: 6.33, clock: 4.25 GHz, cores_per_socket: 12, threads_per_core: 8, source: *spec-few}
  altra-q80-30: {rating: 3.56, clock: 2.8 GHz, cores_per_socket: 80, threads_per_core: 1, source: *spec-few}
  ampereone-a192-32x: {rating: 3.66, clock: 3.2 GHz, cores_per_socket: 192, threads_per_core: 1, source: *spec-few}
