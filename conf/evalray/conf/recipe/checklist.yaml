name: checklist
generate:
  _target_: evalray.stages.generate.Generator
explore:
  look:
    _target_: evalray.stages.explore.FirstLook
  viewports:
    _target_: evalray.stages.explore.Viewports
  probes:
    _target_: evalray.stages.explore.Probes
    steps: 100
    twin_loads: 16
    snapshots: true
judge:
  _target_: evalray.recipes.checklist.Checklist
  limits:
    characters: 60000
    screenshots: 6
