format_version: 1
mdcore_version: 0.2.0
folder: /shots/old
settings:
  preset: default
  time_scale: 16
  sway: null
  threshold: 8.0
  cuts: []
  detect_cuts: true
  alpha: 2.0
  gamma: 10.0
  search_radius: 3
  search_frames: 2
  levels: 2
  iterations: 5
  mask: null
  mask_channel: null
  mask_invert: false
  encoding: null
  step: 1
  skip_bad: false
  format: null
  crop: null
outputs:
  trend: false
  removed: false
  stmap: false
  movie: null
  fps: null
names:
  prefix: a.
  first: 1
  padding: 4
  suffix: ''
extension: .png
tone:
  encoding: display
  gain: 1.0
  peak: 1.0
  curve: null
plan:
  active: null
  blocks:
    side: 256
    overlap: 4
    frames: 8
    overlap_frames: 2
  beta: 0.0
  cuts: []
mask: null
source:
  folder: ../clip
  stamp: c5a84c9db0509910
  layout:
    display: [0, 0, 48, 32]
    canvas: [0, 0, 48, 32]
    parts:
    - R: uint8
      G: uint8
      B: uint8
    depth: 8-bit
    encoding: display
    orientation: 1
    turned: []
  movie: null
  files:
  - a.0001.png
  - a.0002.png
  - a.0003.png
  - a.0004.png
  - a.0005.png
  - a.0006.png
