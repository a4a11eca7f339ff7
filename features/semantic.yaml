name: semantic
description: The ten semantic features of the thesis alone.
features:
- skin
- face
- person
- t_zone
- eyes
- nose
- mouth
- expression
- gaze_direction
- hand_gesture
