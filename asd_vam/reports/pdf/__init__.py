"""What every PDF is made of."""

from reportlab import rl_config

# Spelling pictures out in ASCII takes half of a report's time, and makes it a quarter larger.
rl_config.useA85 = 0
# Checking each attribute of each shape takes a tenth. This is read when the shapes are first imported.
rl_config.shapeChecking = 0
