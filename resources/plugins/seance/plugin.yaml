# Installed by seance, which replaces this folder when it is outdated.
name: seance
kind: standalone
description: Reports what Hermes is doing to `seance ps`, and applies `seance answer`.
