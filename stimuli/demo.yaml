# The demo's video: asd-vam compose stimuli/demo.yaml --out demo.mp4
name: demo
width_px: 960
height_px: 540
fill: true
transition_ms: 200
shots:
- {social: sample_portrait, duration_s: 3.6}
- {social: sample_portrait, duration_s: 3.6}
- {social: sample_portrait, duration_s: 3.6}
- {social: sample_portrait, duration_s: 3.6}
