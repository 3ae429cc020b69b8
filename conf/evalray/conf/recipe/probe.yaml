name: probe
generate:
  _target_: evalray.stages.generate.Generator
explore:
  look:
    _target_: evalray.stages.explore.FirstLook
    idle_ms: 1000
  checks:
    _target_: evalray.stages.explore.ScriptedChecks
    share_loads: true
judge:
  _target_: evalray.stages.judge.PassRate
