name: probe
generate:
  _target_: evalray.stages.generate.Generator
explore:
  look:
    _target_: evalray.stages.explore.FirstLook
  viewports:
    _target_: evalray.stages.explore.Viewports
  probes:
    _target_: evalray.stages.explore.Probes
    steps: 400
    idle_steps: 30
    twin_loads: 16
  checks:
    _target_: evalray.stages.explore.ScriptedChecks
    share_loads: true
  laws:
    _target_: evalray.stages.explore.Laws
    work: 55000
    skip: []
  accessibility:
    _target_: evalray.stages.explore.Accessibility
judge:
  _target_: evalray.stages.judge.FiveDimensions
  weights:
    rendering: 10
    visual_design: 20
    functionality: 55
    interaction: 10
    code_quality: 5
