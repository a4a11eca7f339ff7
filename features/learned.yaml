name: learned
description: The default features, and a map of gaze that is read out of a pretrained network. For research.
features:
- default
- learned
