_target_: evalray.recipes.papers.PaperRecipe
name: iwebgen
specify:
  _target_: evalray.recipes.papers.Specifier
  model: null
  characters: 100000
  pages: 8
references: null
reference_screenshots: 4
generate:
  _target_: evalray.recipes.papers.AppWriter
repair:
  _target_: evalray.recipes.papers.BuildRepair
  rounds: 5
explore:
  look:
    _target_: evalray.stages.explore.FirstLook
  sweep:
    _target_: evalray.recipes.papers.ControlSweep
    controls: 60
  probes:
    _target_: evalray.stages.explore.Probes
    steps: 40
    twin_loads: 8
    snapshots: true
judge:
  _target_: evalray.recipes.papers.PaperJudge
  limits:
    characters: 100000
    screenshots: 14
  requirements:
    _target_: evalray.stages.judge.Requirements
    turns: 4
    limits:
      characters: 100000
      screenshots: 8
