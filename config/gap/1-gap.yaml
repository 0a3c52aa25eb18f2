# Is there a gap once learning has finished, at equal quality, and with one vocabulary?
experiments:
  ru-zh:
    controls: [multi_vocabulary]
    trajectory: true
