defaults:
  - iwebgen
  - _self_

_target_: evalray.recipes.papers.VoyagerRecipe
name: papervoyager
generate:
  _target_: evalray.recipes.papers.BlockWriter
blocks: 8
temperatures: [0.2, 0.4, 0.6, 0.8, 1.0]
trial:
  _target_: evalray.recipes.papers.ControlSweep
  controls: 12
rank:
  _target_: evalray.recipes.papers.Ranker
  model: null
