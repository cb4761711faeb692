hardware:
  cpu: {cores: 4, clock: 3 GHz}
  storage: {sata: {disk: {capacity: 3 TB, rpm: 5900, average_seek: 12 ms, transfer_rate: 120 MB/s}}}
database:
  parameters: {db_cache_size: 2M, db_file_multiblock_read_count: 128}
  tables: { # sixty files, and the gaps that spread them over 64 GB
    f0: &file {size: 648k, rows: 10}, g0: &gap {size: 1090M}, f1: *file, g1: *gap, f2: *file, g2: *gap, f3: *file,
    g3: *gap, f4: *file, g4: *gap, f5: *file, g5: *gap, f6: *file, g6: *gap, f7: *file, g7: *gap, f8: *file, g8: *gap,
    f9: *file, g9: *gap, f10: *file, g10: *gap, f11: *file, g11: *gap, f12: *file, g12: *gap, f13: *file, g13: *gap,
    f14: *file, g14: *gap, f15: *file, g15: *gap, f16: *file, g16: *gap, f17: *file, g17: *gap, f18: *file, g18: *gap,
    f19: *file, g19: *gap, f20: *file, g20: *gap, f21: *file, g21: *gap, f22: *file, g22: *gap, f23: *file, g23: *gap,
    f24: *file, g24: *gap, f25: *file, g25: *gap, f26: *file, g26: *gap, f27: *file, g27: *gap, f28: *file, g28: *gap,
    f29: *file, g29: *gap, f30: *file, g30: *gap, f31: *file, g31: *gap, f32: *file, g32: *gap, f33: *file, g33: *gap,
    f34: *file, g34: *gap, f35: *file, g35: *gap, f36: *file, g36: *gap, f37: *file, g37: *gap, f38: *file, g38: *gap,
    f39: *file, g39: *gap, f40: *file, g40: *gap, f41: *file, g41: *gap, f42: *file, g42: *gap, f43: *file, g43: *gap,
    f44: *file, g44: *gap, f45: *file, g45: *gap, f46: *file, g46: *gap, f47: *file, g47: *gap, f48: *file, g48: *gap,
    f49: *file, g49: *gap, f50: *file, g50: *gap, f51: *file, g51: *gap, f52: *file, g52: *gap, f53: *file, g53: *gap,
    f54: *file, g54: *gap, f55: *file, g55: *gap, f56: *file, g56: *gap, f57: *file, g57: *gap, f58: *file, g58: *gap,
    f59: *file, g59: *gap
  }
statements: {
  r0: {plan: [{scan: f0}]}, r1: {plan: [{scan: f1}]}, r2: {plan: [{scan: f2}]}, r3: {plan: [{scan: f3}]},
  r4: {plan: [{scan: f4}]}, r5: {plan: [{scan: f5}]}, r6: {plan: [{scan: f6}]}, r7: {plan: [{scan: f7}]},
  r8: {plan: [{scan: f8}]}, r9: {plan: [{scan: f9}]}, r10: {plan: [{scan: f10}]}, r11: {plan: [{scan: f11}]},
  r12: {plan: [{scan: f12}]}, r13: {plan: [{scan: f13}]}, r14: {plan: [{scan: f14}]}, r15: {plan: [{scan: f15}]},
  r16: {plan: [{scan: f16}]}, r17: {plan: [{scan: f17}]}, r18: {plan: [{scan: f18}]}, r19: {plan: [{scan: f19}]},
  r20: {plan: [{scan: f20}]}, r21: {plan: [{scan: f21}]}, r22: {plan: [{scan: f22}]}, r23: {plan: [{scan: f23}]},
  r24: {plan: [{scan: f24}]}, r25: {plan: [{scan: f25}]}, r26: {plan: [{scan: f26}]}, r27: {plan: [{scan: f27}]},
  r28: {plan: [{scan: f28}]}, r29: {plan: [{scan: f29}]}, r30: {plan: [{scan: f30}]}, r31: {plan: [{scan: f31}]},
  r32: {plan: [{scan: f32}]}, r33: {plan: [{scan: f33}]}, r34: {plan: [{scan: f34}]}, r35: {plan: [{scan: f35}]},
  r36: {plan: [{scan: f36}]}, r37: {plan: [{scan: f37}]}, r38: {plan: [{scan: f38}]}, r39: {plan: [{scan: f39}]},
  r40: {plan: [{scan: f40}]}, r41: {plan: [{scan: f41}]}, r42: {plan: [{scan: f42}]}, r43: {plan: [{scan: f43}]},
  r44: {plan: [{scan: f44}]}, r45: {plan: [{scan: f45}]}, r46: {plan: [{scan: f46}]}, r47: {plan: [{scan: f47}]},
  r48: {plan: [{scan: f48}]}, r49: {plan: [{scan: f49}]}, r50: {plan: [{scan: f50}]}, r51: {plan: [{scan: f51}]},
  r52: {plan: [{scan: f52}]}, r53: {plan: [{scan: f53}]}, r54: {plan: [{scan: f54}]}, r55: {plan: [{scan: f55}]},
  r56: {plan: [{scan: f56}]}, r57: {plan: [{scan: f57}]}, r58: {plan: [{scan: f58}]}, r59: {plan: [{scan: f59}]}
}
workload:
  readers:
    repeat: 80
    mix: {
      r0: 1, r1: 1, r2: 1, r3: 1, r4: 1, r5: 1, r6: 1, r7: 1, r8: 1, r9: 1, r10: 1, r11: 1, r12: 1, r13: 1, r14: 1,
      r15: 1, r16: 1, r17: 1, r18: 1, r19: 1, r20: 1, r21: 1, r22: 1, r23: 1, r24: 1, r25: 1, r26: 1, r27: 1, r28: 1,
      r29: 1, r30: 1, r31: 1, r32: 1, r33: 1, r34: 1, r35: 1, r36: 1, r37: 1, r38: 1, r39: 1, r40: 1, r41: 1, r42: 1,
      r43: 1, r44: 1, r45: 1, r46: 1, r47: 1, r48: 1, r49: 1, r50: 1, r51: 1, r52: 1, r53: 1, r54: 1, r55: 1, r56: 1,
      r57: 1, r58: 1, r59: 1
    }

case:
  title: Whole files of 650 kB from a SATA disk, 1 to 50 readers
  credit: a posting to the XFS mailing list, 3 February 2012
  about: >-
    Direct reads of files in random order from a Hitachi of 3 TB with a queue of 32. Each time is 80 x readers / rate.
    The drive's speed and the span of the files are guesses.
  napkin: a seek of 4 ms, half a turn and the transfer, one file at a time
  cause: >-
    A lone reader takes 10 ms a file longer than the drive needs, probably to start a process and open the file. The
    scenario has no such time.
  columns: [workload.readers.sessions, elapsed_s, napkin]
  runs:
    - [1, 2.003, 1.169]
    - [2, 3.709, 2.338]
    - [5, 7.057, 5.846]
    - [10, 11.7, 11.69]
    - [20, 21.12, 23.38]
    - [50, 50.35, 58.46]
