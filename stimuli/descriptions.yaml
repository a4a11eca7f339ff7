# Items to copy into a study's `stimuli:` list. Paths are relative to the study.
stimuli:
# Cuts, black bars and the biological side are found from the picture.
- {name: geopref, file: stimuli/geopref.mp4, placement: fit}

# The sides given by hand, for a video in which no person can be detected.
- name: point lights
  file: stimuli/point_lights.mp4
  placement: fit
  scenes:
  - {start_ms: 0, end_ms: 5800, biological: left}
  - {start_ms: 6200, end_ms: 12000, biological: right}

# A picture at a known place on the screen (left, top, width, height), with a mask of your own.
- name: playroom
  file: stimuli/playroom.png
  placement: [320, 60, 1280, 960]
  duration_ms: 3000
  masks: {toy: stimuli/playroom_toy.png}
